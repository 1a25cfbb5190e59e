# @package _global_
# TEM-t for square rooms, where tem_t's own settings leave most lattices sheared.
defaults:
  - tem_t
  - _self_

model:
  timescales: [1000.0]
  novelty: 0.5 # a false recall then costs more, so repeats of the code keep further apart

data:
  growth_steps: 1400

optimizer:
  decay_start: 1400
  decay_steps: 1000
