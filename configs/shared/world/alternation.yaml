# A maze: left and right turns pay in turn (Wood et al. 2000).
defaults:
  - override /probe@_global_.probe: [reward, latent]

_target_: envs.graphs.mazes.Alternation
errors: 0.15
n_symbols: 43
