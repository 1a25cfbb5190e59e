# @package _global_
# CSCG that may take places with different walls for one, and so joins overlapping rooms.
defaults:
  - cscg
  - _self_

model:
  pseudocount: 2e-3
  clone_share: 1.0
  wall_weight: 0.05 # enough to keep apart two corners that only happen to look alike

trainer:
  max_steps: 1000 # 8 restarts
