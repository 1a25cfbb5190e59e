# @package _global_
# Place cells from slow feature analysis of landmarks, then competition.
defaults:
  - override /probe: [cells]

model:
  _target_: classic.circuits.slow_features.SlowFeatures
  n_landmarks: 8
  n_distances: 6 # tunings for each landmark
  n_bearings: 6
  n_features: 16
  n_units: 32
  n_active: 3
  rate: 0.2

data:
  batch_size: 1000
  chunk_length: 30

trainer:
  max_steps: 100
  keep_every: null
