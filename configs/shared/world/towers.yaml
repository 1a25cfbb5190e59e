# A maze: turn to the side that had more towers (Nieh et al. 2021).
defaults:
  - override /probe@_global_.probe: [reward, latent]

_target_: envs.graphs.mazes.Towers
length: 7
odds: 4.5
n_symbols: 43
