# Held-out bits, states used, and the learned graph and its plans against the world's.
state_graph:
  _target_: cscg.probes.state_graph.StateGraph
  length: 10000 # of the new walk on which bits are counted
  n_pairs: 2500 # of nodes to plan between; all of them if there are fewer
