# A maze: a reward ends a wait on each lap.
defaults:
  - override /probe@_global_.probe: [reward, latent]

_target_: envs.graphs.mazes.Delay
wait: 10
n_symbols: 44
