# @package _global_
# A search with Optuna for the settings that give TEM-t the most grid cells.
defaults:
  - override /hydra/sweeper: optuna

maximize: g/grid_fraction

hydra:
  sweeper:
    n_trials: 20
    params:
      model.beta: interval(8,24)
      optimizer.lr: tag(log,interval(1e-3,1e-2))
