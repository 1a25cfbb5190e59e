# @package _global_
# Sorscher's RNN, small, path integrates to within 8 cm.
defaults:
  - override /model: rnn_place
  - override /world: box

experiment:
  name: rnn_place
  finding: Trained to put out centre-surround place cells, a ReLU network of 256 units path integrates for 20 steps in a 2.2 m box.
  source: Sorscher, Mel, Ganguli and Ocko (2019), A unified theory for the origin of grid cells through the lens of pattern formation

expect:
  position_error: {max: 0.08}
  untrained/position_error: {min: 0.3}
  standing_still/position_error: {}
  best_readout/position_error: {}
  late_position_error: {}
  g/grid_fraction: {}
  untrained/g/grid_fraction: {}
  g/band_fraction: {}
  g/grid_lesion_error: {}
  random/g/grid_lesion_error: {}
  g/band_lesion_error: {}
  random/g/band_lesion_error: {}
