# @package _global_
# The modular TEM without the equal-step penalty, which reads true displacements.
defaults:
  - tem_modular
  - _self_

model:
  equal_step_weight: 0.0
