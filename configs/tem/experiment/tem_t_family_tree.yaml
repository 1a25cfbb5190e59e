# @package _global_
# TEM-t infers kinship in new family trees.
defaults:
  - override /model: tem_t
  - override /world: family_tree

experiment:
  name: tem_t_family_tree
  finding: Starting from the root of a new family tree, TEM-t infers relations it has never been shown.
  source: Whittington, Warren and Behrens (2022), Relating transformers to models and neural representations of the hippocampal formation

expect:
  zero_shot_accuracy: {min: 0.95}
  untrained/zero_shot_accuracy: {max: 0.5}
