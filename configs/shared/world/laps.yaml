# A maze: a reward ends every fourth lap (Sun et al. 2020).
defaults:
  - override /probe@_global_.probe: [reward, latent]

_target_: envs.graphs.mazes.Laps
n_laps: 4
every_lap: false
n_symbols: 44
