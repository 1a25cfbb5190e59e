# @package _global_
# TEM-t with landmark correction of position, and a recipe for family trees.
defaults:
  - tem_t_plain
  - _self_

model:
  landmarks: true
  first_module_weight: 1.0

data:
  chunk_length: 96
  first_chunk_length: 16
  growth_steps: 1200

optimizer:
  lr: 5e-3
  weight_decay: 0.0
  decay_start: 1200
  decay_steps: 1200

trainer:
  max_steps: 2400
