# Whether changing one slot moves the state by one vector.
algebra:
  _target_: slot_wm.probes.slots.Algebra
  layer: h
  n_quadruples: 200
