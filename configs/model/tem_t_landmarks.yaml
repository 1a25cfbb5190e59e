# @package _global_
# TEM-t with landmark correction of position.
defaults:
  - tem_t
  - _self_

model:
  landmarks: true
