# @package _global_
# Landmarks let TEM-t find itself in a family tree entered at random.
defaults:
  - override /model: tem_t_landmarks
  - override /world: family_tree_random_start

experiment:
  name: tem_t_landmarks
  finding: Entering a family tree at a random person, TEM-t uses the symbols it has seen to work out where it is.
  source: Whittington, Warren and Behrens (2022), Relating transformers to models and neural representations of the hippocampal formation

expect:
  zero_shot_accuracy: {min: 0.9}
  early_zero_shot_accuracy: {min: 0.9}
  untrained/zero_shot_accuracy: {max: 0.5}
