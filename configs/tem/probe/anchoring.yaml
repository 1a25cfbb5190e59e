# Whether a map comes back after the agent is put down elsewhere in a world that it knows.
anchoring:
  _target_: tem.probes.anchoring.Anchoring
  layer: g
  n_walks: 8
  visits_per_node: 10 # in each of the two walks
