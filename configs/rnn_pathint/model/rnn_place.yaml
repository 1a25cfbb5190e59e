# @package _global_
# Sorscher's RNN, small: it learns to put out centre-surround place cells.
defaults:
  - rnn_place_paper
  - _self_

model:
  n_units: 256
  gain: 10.0 # not in the paper
  cells:
    unit_cue: true # not in the paper
  penalties:
    recurrent: 0.06

data:
  batch_size: 64
  first_chunk_length: 2 # not in the paper: short walks first find the lattice far sooner
  growth_steps: 5000

optimizer:
  lr: 3e-3
  decay_start: 3500
  decay_steps: 1500
  final_fraction: 0.02

trainer:
  max_steps: 5250
  keep_every: 500
