# @package _global_
# TEM-t grows hexagonal grids in square rooms too.
defaults:
  - override /model: tem_t_for_squares
  - override /world: square

experiment:
  name: tem_t_square
  finding: In square rooms of side 8 to 11, with four moves, TEM-t predicts along edges it has never taken, and its grid cells are hexagonal all the same.
  source: Whittington, Warren and Behrens (2022), Relating transformers to models and neural representations of the hippocampal formation

expect:
  zero_shot_accuracy: {min: 0.95}
  g/grid_fraction: {min: 0.3}
  g/square_fraction: {}
  untrained/zero_shot_accuracy: {max: 0.5}
  untrained/g/grid_fraction: {max: 0.05}
