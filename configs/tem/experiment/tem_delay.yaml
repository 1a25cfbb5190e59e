# @package _global_
# TEM has time cells beside place cells in a task with a delay.
defaults:
  - override /model: tem_for_mazes
  - override /world: delay

experiment:
  name: tem_delay
  finding: In a task with a delay, the modular Hebbian TEM foresees reward, and has time cells beside cells that code the place alone.
  source: Whittington et al. (2022), How to build a cognitive map, figure 6

expect:
  reward_share_of_ideal: {min: 0.9}
  p/time_share: {min: 0.01}
  p/place_share: {min: 0.01}
  shuffled/p/time_share: {max: 0.002}
  shuffled/p/place_share: {max: 0.005}
  untrained/reward_share_of_ideal: {max: 0.8}
  g/time_share: {}
  untrained/p/time_share: {}
  untrained/p/place_share: {}
