# @package _global_
# TEM-t on the prediction loss alone, without the two penalties that the paper does not have.
defaults:
  - tem_t
  - _self_

model:
  equal_step_weight: 0.0
  breadth_weight: 0.0
