# @package _global_
# Hopfield, Willshaw and modern Hopfield networks, side by side.
defaults:
  - override /probe: [capacity]

model:
  _target_: classic.memory.associative.Associative
  n_active: 20 # units of a Willshaw pattern
  n_rounds: 40 # in which the Hopfield network settles, at most
  beta: 0.1 # of the modern network's softmax

data:
  batch_size: 4 # subjects, each with its own list
  chunk_length: null

trainer:
  max_steps: 1 # a trial run; the probes store their own lists
  keep_every: null
