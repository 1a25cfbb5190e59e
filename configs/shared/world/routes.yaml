# A maze: four routes to three goals, of which one pays (Grieves et al. 2016).
defaults:
  - override /probe@_global_.probe: [reward, latent]

_target_: envs.graphs.mazes.Routes
errors: 0.15
switches: 0.3 # the chance that a reward ends a block
n_symbols: 43
