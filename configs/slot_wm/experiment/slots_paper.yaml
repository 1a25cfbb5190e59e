# @package _global_
# The working-memory RNN with the published settings. Not run to the end.
defaults:
  - override /model: slots_paper
  - override /world: recall

experiment:
  name: slots_paper
  finding: With the published settings, the network recalls new lists of six items from slots.
  source: Whittington et al. (2025), A tale of two algorithms

expect:
  accuracy: {min: 0.98}
  slot_decoding: {min: 0.9}
  position_excess: {max: 0.1}
  untrained/accuracy: {max: 0.5}
  untrained/slot_decoding: {}
  position_decoding: {}
  untrained/position_decoding: {}
