# @package _global_
# A working-memory RNN moves slots round a loop of five.
defaults:
  - override /model: slots_for_navigation
  - override /world: loop

experiment:
  name: slots_loop
  finding: On new loops of five positions, the network knows what is at each offset from itself, and not where it is.
  source: Whittington et al. (2025), A tale of two algorithms

expect:
  accuracy: {min: 0.98}
  slot_decoding: {min: 0.9}
  position_excess: {max: 0.1}
  untrained/accuracy: {max: 0.5}
  untrained/slot_decoding: {}
  position_decoding: {}
  untrained/position_decoding: {}
  past_decoding: {}
  slot_algebra: {}
  untrained/slot_algebra: {}
