# The planes of two colours, before and after the cue.
planes:
  _target_: slot_wm.probes.subspaces.Planes
  n_trials: 2000
