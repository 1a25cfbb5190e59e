# @package _global_
# The temporal context model of free recall.
defaults:
  - override /probe: [order]

model:
  _target_: classic.memory.context.TemporalContext
  beta: 0.5 # how far an item moves the context
  gamma: 1.0 # a recalled item's study context, against 1 for its first input
  tau: 0.25 # of the choice among items
  share: 0.5 # of the list that is recalled

data:
  batch_size: 2000 # subjects, each with its own list
  chunk_length: null

trainer:
  max_steps: 1 # a trial run; the probes store their own lists
  keep_every: null
