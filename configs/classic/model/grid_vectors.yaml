# @package _global_
# Vectors between two grid codes, by distance cells or by linear look-ahead.
defaults:
  - override /probe: [latencies, vectors]

model:
  _target_: classic.navigation.grid_vectors.GridVectors
  n_modules: 10 # these five are as in Bush et al. (2015)
  smallest_scale: 0.25
  scale_ratio: 1.4
  spikes: 60.0 # of a pool of 20 cells at its peak: 30 Hz for 0.1 s
  resolution: 0.04 # between distance cells, and of a sweep's step

data:
  batch_size: 20 # agents in each group

trainer:
  max_steps: 2 # trials
  log_every: 1
  keep_every: null
