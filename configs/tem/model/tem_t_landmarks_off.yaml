# @package _global_
# The recipe of tem_t_landmarks with the correction off: its control.
defaults:
  - tem_t_landmarks
  - _self_

model:
  landmarks: false
