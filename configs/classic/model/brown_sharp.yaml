# @package _global_
# Turn cells for each place and heading, taught by a recency trace.
defaults:
  - override /probe: [latencies, search]

model:
  _target_: classic.navigation.turn_cells.BrownSharp
  spacing: 0.25 # between place fields
  n_headings: 8
  turn: 3.0 # radians a second
  noise: 0.1 # s.d. of each turn cell's drive; the two weights add up to 1
  recency: 3.0 # seconds over which the trace falls by e
  rate: 10.0

data:
  batch_size: 50 # agents in each group

trainer:
  max_steps: 40 # trials
  log_every: 1
  keep_every: null
