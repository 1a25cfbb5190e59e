# @package _global_
# Banino's LSTM at its published size. Hours on a CPU; not run to the end.
defaults:
  - override /model: lstm_place_paper
  - override /world: box_slow

experiment:
  name: lstm_place_paper
  finding: At its published size, the LSTM ends 15 s with under a third of the error of standing still.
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
