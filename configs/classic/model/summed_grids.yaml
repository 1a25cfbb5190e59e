# @package _global_
# Place cells that sum grid modules, which realign in a second context.
defaults:
  - override /probe: [cells, remapping]

model:
  _target_: classic.circuits.grid_to_place.GridToPlace
  spacings: [0.5, 0.7, 1.0, 1.4, 2.0]
  module_size: 24
  n_units: 64
  n_active: 4
  rule: competitive # or hebb, covariance or bcm
  rate: 0.2

data:
  batch_size: 512
  chunk_length: 2

trainer:
  max_steps: 300
  keep_every: null
