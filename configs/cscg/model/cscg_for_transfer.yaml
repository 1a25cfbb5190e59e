# @package _global_
# CSCG, evaluated in relabelled rooms as well.
defaults:
  - cscg
  - _self_
  - override /probe: [state_graph, transfer]

model:
  n_clones: 20

trainer:
  max_steps: 1000 # 8 restarts
