# @package _global_
# Cueva and Wei's RNN at its published size. Hours on a CPU; not run to the end.
defaults:
  - override /model: rnn_coordinates_paper
  - override /world: box_resting_paper

experiment:
  name: rnn_coordinates_paper
  finding: At its published size, the network ends 500 steps with under a third of the error of standing still.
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
