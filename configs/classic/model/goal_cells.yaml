# @package _global_
# Goal cells that learn in one visit: a single Hebbian one, or one for each direction.
defaults:
  - override /probe: [latencies, search]

model:
  _target_: classic.navigation.goal_cells.GoalCells
  field_width: 0.4 # of a place field, from edge to edge
  spacing: 0.1 # between the centres of fields
  ahead: 0.1 # of the agent, where the fields lie late in a theta cycle
  subicular_reach: 1.0 # a subicular cell sums the place cells within this distance

data:
  batch_size: 100 # agents in each group

trainer:
  max_steps: 4 # trials
  log_every: 1
  keep_every: null
