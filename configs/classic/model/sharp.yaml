# @package _global_
# Place cells learned from landmarks by competition.
defaults:
  - override /probe: [cells, direction]

model:
  _target_: classic.circuits.competitive.CompetitivePlaceCells
  n_landmarks: 8
  n_distances: 6 # tunings for each landmark
  n_bearings: 6
  bearing_weight: 0.7
  n_entorhinal_clusters: 10
  n_clusters: 3 # of place cells
  n_units: 20 # in each cluster
  rate: 0.1

data:
  batch_size: 256
  chunk_length: 2

trainer:
  max_steps: 500
  keep_every: null
