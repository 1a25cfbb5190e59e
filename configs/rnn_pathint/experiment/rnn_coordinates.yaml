# @package _global_
# Cueva and Wei's noisy RNN path integrates for 100 steps.
defaults:
  - override /model: rnn_coordinates
  - override /world: box_resting

experiment:
  name: rnn_coordinates
  finding: Trained to put out x and y under noise and a cost on activity, a network ends 100 steps with under a third of the error of standing still.
  source: Cueva and Wei (2018), Emergence of grid-like representations by training recurrent neural networks to perform spatial localization

expect:
  relative_error: {max: 0.3333}
  untrained/relative_error: {min: 0.5}
  standing_still/position_error: {}
  best_readout/position_error: {}
  late_relative_error: {}
  g/grid_fraction: {}
  untrained/g/grid_fraction: {}
  g/square_fraction: {}
  untrained/g/square_fraction: {}
  g/band_fraction: {}
  untrained/g/band_fraction: {}
  g/border_fraction: {}
  untrained/g/border_fraction: {}
  g/place_fraction: {}
  untrained/g/place_fraction: {}
  g/head_direction_fraction: {}
  untrained/g/head_direction_fraction: {}
