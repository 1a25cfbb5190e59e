# @package _global_
# The control of tem_t_landmarks: the same recipe without landmark correction.
defaults:
  - override /model: tem_t_landmarks_off
  - override /world: family_tree_random_start

experiment:
  name: tem_t_landmarks_off
  finding: The control of tem_t_landmarks. Without landmark correction, the same recipe should fall short of its bounds.
  source: Whittington, Warren and Behrens (2022), Relating transformers to models and neural representations of the hippocampal formation

expect:
  zero_shot_accuracy: {max: 0.9}
  early_zero_shot_accuracy: {max: 0.9}
