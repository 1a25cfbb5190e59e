# @package _global_
# TEM has lap cells beside place cells in a task of four laps.
defaults:
  - override /model: tem_for_mazes
  - override /world: laps

experiment:
  name: tem_laps
  finding: In a task of four laps, the modular Hebbian TEM foresees reward, and has lap cells beside cells that code the place alone.
  source: Whittington et al. (2022), How to build a cognitive map, figure 6

expect:
  reward_share_of_ideal: {min: 0.9}
  p/lap_share: {min: 0.01}
  p/place_only_share: {min: 0.01}
  shuffled/p/lap_share: {max: 0.002}
  shuffled/p/place_only_share: {max: 0.005}
  untrained/reward_share_of_ideal: {max: 0.8}
  g/lap_share: {}
  untrained/p/lap_share: {}
  untrained/p/place_only_share: {}
