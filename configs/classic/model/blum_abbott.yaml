# @package _global_
# Place cells whose recurrent synapses store routes, and so shift the position that they encode.
defaults:
  - override /probe: [latencies, search]

model:
  _target_: classic.navigation.sequences.BlumAbbott
  width: 0.16 # s.d. of a place field
  spacing: 0.125 # between the centres of fields
  window: 0.5 # seconds within which the order of firing counts
  recency: 3.0 # seconds before the goal over which learning falls by e
  rate: 0.01
  pull: 6.0 # of a metre of shift on the next move, against 1 for the last heading

data:
  batch_size: 40 # agents in each group

trainer:
  max_steps: 24 # trials
  log_every: 1
  keep_every: null
