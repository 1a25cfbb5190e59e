# A task: the loop with 16 positions.
defaults:
  - override /probe@_global_.probe: [task, slots]

_target_: envs.tasks.cyclic.Loop
size: 16
n_symbols: 10
