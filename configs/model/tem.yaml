# @package _global_
# TEM with Hebbian memory, and a short recipe for small worlds.
defaults:
  - tem_paper
  - _self_

model:
  hebbian_ramp: 30000
  consistency_ramp: 30000

data:
  walk_chunks: [10, 10]
  first_walk_chunks: [2, 2]
  walk_change_steps: 3000

optimizer:
  lr: 3e-3
  decay_shape: linear
  decay_start: 2000
  decay_steps: 2000
  final_fraction: 0.05
  clip_each_tensor: false

trainer:
  max_steps: 4000
