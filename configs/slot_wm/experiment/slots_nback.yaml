# @package _global_
# A working-memory RNN does 4-back from slots.
defaults:
  - override /model: slots
  - override /world: n_back

experiment:
  name: slots_nback
  finding: The network names the symbol of four steps ago. Every slot decodes, and the count of steps does not.
  source: Whittington et al. (2025), A tale of two algorithms

expect:
  accuracy: {min: 0.98}
  slot_decoding: {min: 0.9}
  position_excess: {max: 0.1}
  untrained/accuracy: {max: 0.5}
  untrained/slot_decoding: {}
  position_decoding: {}
  untrained/position_decoding: {}
