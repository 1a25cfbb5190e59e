# @package _global_
# TEM-t without the equal-step penalty, which the paper does not have.
defaults:
  - tem_t
  - _self_

model:
  equal_step_weight: 0.0
