# @package _global_
# TEM-t with the paper's loss alone. Grids are reported, not promised.
defaults:
  - override /model: tem_t_plain
  - override /world: hex

experiment:
  name: tem_t_hex_plain
  finding: With the paper's loss alone, one joint prediction at revisits, TEM-t predicts along edges it has never taken.
  source: Whittington, Warren and Behrens (2022), Relating transformers to models and neural representations of the hippocampal formation

expect:
  zero_shot_accuracy: {min: 0.95}
  untrained/zero_shot_accuracy: {max: 0.5}
