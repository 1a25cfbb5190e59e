# @package _global_
# A larger TEM on walks of 200 to 400 steps, for trees of up to 63 people.
defaults:
  - tem
  - _self_

model:
  g_sizes: [64, 24, 24, 18, 18]
  address_sizes: [28, 3, 6, 6, 6]
  hebbian_ramp: 30000 # not the paper's 16,000

data:
  walk_chunks: [10, 20]

optimizer:
  lr: 1.2e-3
  decay_steps: 3500

trainer:
  max_steps: 5500
