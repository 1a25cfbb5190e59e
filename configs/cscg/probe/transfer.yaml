# The way home after a short walk in a relabelled room, with the graph kept and emissions relearned.
transfer:
  _target_: cscg.probes.transfer.Transfer
  n_walks: 100
  length: 40
