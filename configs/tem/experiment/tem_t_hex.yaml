# @package _global_
# TEM-t learns a hexagonal world and grows grid cells (the default).
defaults:
  - override /model: tem_t
  - override /world: hex

experiment:
  name: tem_t_hex
  finding: Trained to predict the next symbol, with non-negative modules that each predict by themselves, TEM-t predicts along edges it has never taken, and its position code grows grid cells at more than one scale.
  source: Whittington, Warren and Behrens (2022), Relating transformers to models and neural representations of the hippocampal formation

expect:
  zero_shot_accuracy: {min: 0.98}
  loop_closure_accuracy: {min: 0.98}
  g/grid_fraction: {min: 0.5}
  g/spacing_ratio: {min: 1.25}
  untrained/zero_shot_accuracy: {max: 0.5}
  untrained/g/grid_fraction: {max: 0.05}
