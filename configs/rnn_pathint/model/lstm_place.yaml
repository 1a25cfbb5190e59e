# @package _global_
# Banino's LSTM, small and trained by Adam: it learns place and head-direction cells.
defaults:
  - lstm_place_paper
  - _self_

model:
  n_units: 256
  gain: 40.0 # a mean step is about 1

data:
  batch_size: 16
  first_chunk_length: 10 # not in the paper
  growth_steps: 4000

optimizer:
  name: adamw
  lr: 3e-3
  epsilon: 1e-8
  gradient_clip: 1.0
  clip_entries: null
  decay_start: 4000
  decay_steps: 2000
  final_fraction: 0.02

trainer:
  max_steps: 6000
  keep_every: 500
