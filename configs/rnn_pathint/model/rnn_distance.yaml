# @package _global_
# The distance-preserving RNN, which grows grid cells with no target code at all.
defaults:
  - rnn_distance_paper
  - _self_

optimizer:
  decay_start: 4000
  decay_steps: 2000
  final_fraction: 0.1

trainer:
  max_steps: 6000
  keep_every: 500
