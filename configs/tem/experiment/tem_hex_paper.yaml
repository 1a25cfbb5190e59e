# @package _global_
# TEM at the published size, in hexagons of 61 to 127 nodes. Under two hours on one core.
defaults:
  - override /model: tem_paper
  - override /world: hex_paper

experiment:
  name: tem_hex_paper
  finding: At its published size, TEM predicts along edges it has never taken, with grid and band cells in g and place cells in p.
  source: Whittington et al. (2020), The Tolman-Eichenbaum Machine

expect:
  zero_shot_accuracy: {min: 0.9}
  g/grid_fraction: {min: 0.1}
  g/band_fraction: {}
  p/place_fraction: {min: 0.05}
  untrained/zero_shot_accuracy: {max: 0.5}
  untrained/g/grid_fraction: {max: 0.05}
  untrained/p/place_fraction: {max: 0.02}
