# @package _global_
# Each rank of a remembered sequence has its own plane.
defaults:
  - override /model: slots_for_sequences
  - override /world: xie

experiment:
  name: slots_xie
  finding: The network recalls three items in order. Each rank has a plane, far from the others, which tells that rank's item and no other.
  source: Whittington et al. (2025), A tale of two algorithms

expect:
  accuracy: {min: 0.98}
  rank_angle: {min: 70}
  split_half/rank_angle: {max: 20}
  own_rank_decoding: {min: 0.95}
  other_rank_decoding: {max: 0.35}
  untrained/accuracy: {max: 0.5}
  random/rank_angle: {}
  untrained/rank_angle: {}
  untrained/own_rank_decoding: {}
  untrained/other_rank_decoding: {}
