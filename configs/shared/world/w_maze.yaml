# A maze: centre, left, centre, right (Frank et al. 2000).
defaults:
  - override /probe@_global_.probe: [reward, latent]

_target_: envs.graphs.mazes.WMaze
errors: 0.1
n_symbols: 43
