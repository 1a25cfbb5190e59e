# @package _global_
# A control for tem_t: its units may be negative.
defaults:
  - tem_t
  - _self_

model:
  signed: true
