# @package _global_
# Maps grown from the covariance of place-cell targets, with and without non-negativity.
defaults:
  - override /probe: [cells]

model:
  _target_: rnn_pathint.pattern_formation.PatternFormation
  n_units: 64
  targets: centre_surround # or gaussian
  width: 0.12
  surround: 2.0
  sheet: 2.0 # the side of the periodic sheet on which maps grow, over the arena's
  rate: 1.0 # the share of each map that is replaced in a round

data:
  batch_size: 1
  chunk_length: 20

trainer:
  max_steps: 1000
  keep_every: null
