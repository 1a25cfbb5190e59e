# @package _global_
# The distance-preserving RNN grows grid cells, and keeps them on a real rat's path.
defaults:
  - override /model: rnn_distance
  - override /world: box_bouncing

experiment:
  name: rnn_distance
  finding: Trained only to preserve short distances and to use its capacity, a network grows grid cells. They remain on a real rat's path, cut into pieces of the training length.
  source: Pettersen et al. (2024), Self-supervised grid cells without path integration

expect:
  g/grid_fraction: {min: 0.6}
  untrained/g/grid_fraction: {max: 0.05}
  rat/g/grid_fraction: {min: 0.6}
  untrained/rat/g/grid_fraction: {max: 0.05}
  uncut_rat/g/grid_fraction: {}
  g/band_fraction: {}
  standing_still/position_error: {}
  g/band_lesion_error: {}
  random/g/band_lesion_error: {}
