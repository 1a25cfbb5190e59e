# @package _global_
# Grid cells learned from place cells by Oja's rule, with and without non-negative weights.
defaults:
  - override /probe: [cells]

model:
  _target_: classic.circuits.place_to_grid.PlaceToGrid
  n_units: 32
  width: 0.1 # s.d. of a place field's centre
  rate: 0.2

data:
  batch_size: 1024
  chunk_length: 2

trainer:
  max_steps: 1500
  keep_every: null
