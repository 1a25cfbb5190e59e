# @package _global_
# The default without the equal-step penalty. Grids are reported, not promised.
defaults:
  - override /model: tem_t_plain
  - override /world: hex

experiment:
  name: tem_t_hex_plain
  finding: Without the equal-step penalty, TEM-t still predicts along edges it has never taken.
  source: Whittington, Warren and Behrens (2022), Relating transformers to models and neural representations of the hippocampal formation

expect:
  zero_shot_accuracy: {min: 0.95}
  untrained/zero_shot_accuracy: {max: 0.5}
