# @package _global_
# When do grids emerge? Targets by activation by seed, as grid fraction against position error.
defaults:
  - override /experiment: rnn_place
  - override /probe: [integration, cells]

scatter: [position_error, g/grid_fraction]

hydra:
  sweeper:
    params:
      model.targets: centre_surround,gaussian,coordinates
      model.activation: relu,tanh
      seed: 0,1,2
