# @package _global_
# A smaller TEM on walks of 20 to 60 steps, for worlds of a few nodes.
defaults:
  - tem
  - _self_

model:
  g_sizes: [24, 24, 24, 18, 18]
  address_sizes: [12, 6, 6, 6, 6]

data:
  walk_chunks: [1, 3]
  walk_change_steps: 0

optimizer:
  lr: 2e-3
  decay_start: 1000
  decay_steps: 1500

trainer:
  max_steps: 2500
