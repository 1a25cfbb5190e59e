# @package _global_
# TEM-t with conformal isometry: a penalty that reads true displacements, as a hypothesis to compare.
defaults:
  - tem_t
  - _self_

model:
  n_modules: 2
  module_size: 48
  beta: 16.0
  read_gain: 1.0
  first_module_weight: 3.0 # with 1, two modules of one spacing shear away from hexagons to differ
  objective: revisits
  spread_weight: 0.0
  noise: 0.0
  equal_step_weight: 8.0

data:
  chunk_length: 128
  growth_steps: 3200

optimizer:
  lr: 3e-3
  weight_decay: 0.3
  decay_start: 1600
  decay_steps: 2000

trainer:
  max_steps: 3600
