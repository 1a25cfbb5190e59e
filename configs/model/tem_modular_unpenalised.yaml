# @package _global_
# The modular TEM without the two penalties that read the true position.
defaults:
  - tem_modular
  - _self_

model:
  equal_step_weight: 0.0
