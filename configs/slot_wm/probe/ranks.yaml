# The plane of each rank of a sequence, and the angles between them.
ranks:
  _target_: slot_wm.probes.subspaces.Ranks
  layer: h
  n_trials: 2000
