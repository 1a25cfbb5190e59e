# @package _global_
# In laps with delays, a network codes progress, and items at a lag.
defaults:
  - override /model: slots_for_delays
  - override /world: delay_pair

experiment:
  name: slots_progress
  finding: With two items and a new delay in each trial, the network codes how far it is toward the next item, better than any clock could, and holds each item as its lag grows.
  source: Whittington et al. (2025), A tale of two algorithms

expect:
  item_accuracy: {min: 0.98}
  progress_decoding: {min: 0.9}
  lag_decoding: {min: 0.4} # the item with no idea of its lag would give 0.25
  clock/progress_decoding: {max: 0.75}
  untrained/progress_decoding: {max: 0.75}
  untrained/lag_decoding: {max: 0.25}
  shuffled/lag_decoding: {}
  h/progress_cell_fraction: {}
  untrained/h/progress_cell_fraction: {}
  h/lag_cell_fraction: {}
  untrained/h/lag_cell_fraction: {}
