# @package _global_
# The working-memory RNN, which holds a problem in activity slots.
defaults:
  - slots_paper
  - _self_

model:
  layer_norm: false
  rate_penalty: 1e-3

data:
  batch_size: 32

optimizer:
  name: adam
  lr: 3e-3
  weight_decay: 1e-6
  decay_start: 1400
  decay_steps: 600
  final_fraction: 0.03

trainer:
  max_steps: 2000
  keep_every: 250
