# @package _global_
# A control for tem_t: its modules make one prediction together.
defaults:
  - tem_t
  - _self_

model:
  objective: joint
