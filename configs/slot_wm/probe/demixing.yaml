# Whether single units tell of single slots.
demixing:
  _target_: slot_wm.probes.slots.Demixing
  layer: h
  n_trials: 1000
