# Two rooms that look the same, joined by a corridor (Carpenter et al. 2015).
defaults:
  - override /probe@_global_.probe: [accuracy, rooms]

_target_: envs.graphs.mazes.TwoRooms
side: 4
n_symbols: 45
