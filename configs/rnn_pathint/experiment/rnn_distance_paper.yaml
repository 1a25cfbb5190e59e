# @package _global_
# The distance-preserving RNN for its published 50,000 updates; not run to the end.
defaults:
  - override /model: rnn_distance_paper
  - override /world: box_bouncing

experiment:
  name: rnn_distance_paper
  finding: Trained for the published number of updates, the network grows grid cells.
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
