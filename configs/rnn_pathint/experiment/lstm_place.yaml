# @package _global_
# Banino's LSTM, small, path integrates for 100 steps.
defaults:
  - override /model: lstm_place
  - override /world: box

experiment:
  name: lstm_place
  finding: Trained to put out place and head-direction cells, an LSTM ends 100 steps with under a third of the error of standing still.
  source: Banino et al. (2018), Vector-based navigation using grid-like representations in artificial agents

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
