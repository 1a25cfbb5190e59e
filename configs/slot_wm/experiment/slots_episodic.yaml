# @package _global_
# An episodic-memory RNN solves a loop of 16 by position, with no slots.
defaults:
  - override /model: slots_episodic
  - override /world: loop_large

experiment:
  name: slots_episodic
  finding: Given a memory to look things up in, the network codes where it is on a loop of 16, and not what is at each offset.
  source: Whittington et al. (2025), A tale of two algorithms

expect:
  accuracy: {min: 0.98}
  position_decoding: {min: 0.9}
  slot_decoding: {max: 0.3}
  untrained/position_decoding: {max: 0.5}
  untrained/slot_decoding: {}
  shuffled/slot_decoding: {}
