# @package _global_
# The default representation of linear reinforcement learning, which replans at once.
defaults:
  - override /probe: [replanning]

model:
  _target_: classic.predictive.default.DefaultRepresentation
  cost: 0.1 # of a step, over that of departing from the default policy (Piray and Daw 2021)
  n_cells: 48 # columns in the layer dr
  habit_discount: 0.95 # the control: an SR learned by TD on the way to the old goal
  habit_rate: 0.2
  habit_lapses: 0.1 # the share of its steps that are random
  habit_trials: 20 # from every node

data: # the exploration, which every update is given again
  batch_size: 250
  chunk_length: 2000

trainer:
  max_steps: 1 # the steps are counted once
  keep_every: null
