# @package _global_
# The working-memory RNN with a matrix for each move, for the loop, the torus and graph worlds.
defaults:
  - slots
  - _self_

model:
  transition: group
  activation: linear
  orthogonal: true # not in the paper for these tasks: it learns several times as fast
  layer_norm: true
  rate_penalty: 0.0

data:
  batch_size: 16

optimizer:
  weight_decay: 5e-8
