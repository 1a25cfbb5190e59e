# @package _global_
# TEM-t with the paper's loss alone: one joint prediction, scored at nodes already visited.
defaults:
  - tem_t_equal_step
  - _self_

model:
  equal_step_weight: 0.0
