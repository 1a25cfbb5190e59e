# A task: two items with one delay, lap after lap (Basu et al. 2021).
defaults:
  - override /probe@_global_.probe: [task, progress]

_target_: envs.tasks.prefrontal.DelayLoop
size: 2
n_symbols: 10
delays: [3, 7]
shared: true
