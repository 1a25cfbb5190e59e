# Progress between items, items at a lag, and the cells that code them.
progress:
  _target_: slot_wm.probes.progress.Progress
  layer: h
  n_trials: 1000
