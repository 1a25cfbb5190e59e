# @package _global_
# TEM-t in square rooms of mixed sizes. Grids are reported, not promised.
defaults:
  - override /model: tem_t
  - override /world: square

experiment:
  name: tem_t_square
  finding: TEM-t predicts along edges it has never taken in square rooms of side 8 to 11.
  source: Whittington, Warren and Behrens (2022), Relating transformers to models and neural representations of the hippocampal formation

expect:
  zero_shot_accuracy: {min: 0.95}
  untrained/zero_shot_accuracy: {max: 0.5}
