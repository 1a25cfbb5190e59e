# A task: see three of six places, then recall them in order (Xie et al. 2022).
defaults:
  - override /probe@_global_.probe: [task, ranks]

_target_: envs.tasks.prefrontal.Sequence
size: 3
n_angles: 6
