# Linear decoding of each slot, of position and of the past.
slots:
  _target_: slot_wm.probes.slots.Slots
  layer: h
  n_trials: 300
