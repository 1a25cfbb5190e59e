# A task: hold two colours, then report the cued one (Panichello and Buschman 2021).
defaults:
  - override /probe@_global_.probe: [task, planes]

_target_: envs.tasks.prefrontal.Cue
n_angles: 4
