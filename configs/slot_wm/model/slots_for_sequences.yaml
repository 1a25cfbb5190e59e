# @package _global_
# The working-memory RNN as published for the tasks of Xie and of Panichello and Buschman.
defaults:
  - slots
  - _self_

model:
  orthogonal: true
  rate_penalty: 3e-4

data:
  batch_size: 128

optimizer:
  decay_start: 4000
  decay_steps: 1000

trainer:
  max_steps: 5000
  keep_every: 500
