# @package _global_
# A larger TEM on walks of 200 to 400 steps, for trees of up to 63 people.
defaults:
  - tem
  - _self_

model:
  g_sizes: [64, 24, 24, 18, 18]
  address_sizes: [28, 3, 6, 6, 6]
  hebbian_ramp: 30000 # not the paper's 16,000. The next three are the paper's
  consistency_ramp: 2000
  g_penalty: 0.01
  p_penalty: 0.02

data:
  first_walk_chunks: [2, 2]
  walk_chunks: [10, 20]
  walk_change_steps: 2000

optimizer:
  lr: 1.2e-3
  decay_steps: 3500

trainer:
  max_steps: 5500
