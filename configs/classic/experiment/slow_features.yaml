# @package _global_
# The slowest features of a view are those of position, and give place fields.
defaults:
  - override /model: slow_features
  - override /world: box_bouncing

experiment:
  name: slow_features
  finding: Though every input depends on heading, slow feature analysis followed by competition gives place cells that do not.
  source: Franzius, Sprekeler and Wiskott (2007), Slowness and sparseness lead to place, head-direction, and spatial-view cells

expect:
  p/place_fraction: {min: 0.8}
  p/head_direction_fraction: {max: 0.1}
  untrained/p/place_fraction: {}
  untrained/p/head_direction_fraction: {min: 0.5}
  p/median_spatial_information: {}
