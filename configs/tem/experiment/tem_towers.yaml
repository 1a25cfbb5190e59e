# @package _global_
# TEM has evidence cells beside place cells in the towers task.
defaults:
  - override /model: tem_for_mazes
  - override /world: towers

experiment:
  name: tem_towers
  finding: In the towers task, the modular Hebbian TEM foresees reward, and has evidence cells beside cells that code the place alone.
  source: Whittington et al. (2022), How to build a cognitive map, figure 6

expect:
  reward_share_of_ideal: {min: 0.9}
  p/evidence_share: {min: 0.01}
  p/place_only_share: {min: 0.01}
  shuffled/p/evidence_share: {max: 0.002}
  shuffled/p/place_only_share: {max: 0.005}
  untrained/reward_share_of_ideal: {max: 0.8}
  g/evidence_share: {}
  untrained/p/evidence_share: {}
  untrained/p/place_only_share: {}
