# @package _global_
# A working-memory RNN recalls six items from slots.
defaults:
  - override /model: slots
  - override /world: recall

experiment:
  name: slots_recall
  finding: The network recalls new lists of six items. Every slot decodes, and position in the list does not.
  source: Whittington et al. (2025), A tale of two algorithms

expect:
  accuracy: {min: 0.98}
  slot_decoding: {min: 0.9}
  position_excess: {max: 0.1}
  untrained/accuracy: {max: 0.5}
  untrained/slot_decoding: {}
  position_decoding: {}
  untrained/position_decoding: {}
  slot_algebra: {}
  untrained/slot_algebra: {}
  demixing_excess: {}
