# @package _global_
# The successor representation of one graph, by TD and in closed form.
defaults:
  - override /probe: [successor, cells]

model:
  _target_: classic.predictive.successor.Successor
  discount: 0.95
  rate: 0.2 # of TD in the first pass; it is divided by the pass's number
  n_cells: 48 # columns that are learned, of nodes drawn at random
  n_eigenvectors: 48

data: # the exploration, which every update is given again
  batch_size: 250
  chunk_length: 2000

trainer:
  max_steps: 100
  log_every: 1
  keep_every: null
