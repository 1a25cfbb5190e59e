# @package _global_
# TEM-t makes transitive inferences.
defaults:
  - override /model: tem_t
  - override /world: line

experiment:
  name: tem_t_line
  finding: TEM-t infers jumps along a new ordered list the first time it takes them.
  source: Whittington, Warren and Behrens (2022), Relating transformers to models and neural representations of the hippocampal formation

expect:
  zero_shot_accuracy: {min: 0.95}
  untrained/zero_shot_accuracy: {max: 0.5}
