# @package _global_
# A fast hippocampus that replays to a slow cortex.
defaults:
  - override /probe: [ages]

model:
  _target_: classic.memory.consolidation.Consolidation
  n_hidden: 80
  per_day: 5 # patterns
  half_life: 30.0 # days, of a hippocampal trace
  n_replays: 5 # of each trace, each night
  rate: 0.008

data:
  batch_size: 10 # subjects, each with its own list
  chunk_length: null

trainer:
  max_steps: 1 # a trial run; the probes store their own lists
  keep_every: null
