# @package _global_
# TEM has splitter cells beside place cells in a W-maze.
defaults:
  - override /model: tem_for_mazes
  - override /world: w_maze

experiment:
  name: tem_w_maze
  finding: In a W-maze, the modular Hebbian TEM foresees reward, and has splitter cells beside cells that code the place alone.
  source: Whittington et al. (2022), How to build a cognitive map, figure 6

expect:
  reward_share_of_ideal: {min: 0.9}
  p/splitter_share: {min: 0.01}
  p/place_only_share: {min: 0.01}
  shuffled/p/splitter_share: {max: 0.002}
  shuffled/p/place_only_share: {max: 0.005}
  untrained/reward_share_of_ideal: {max: 0.8}
  g/splitter_share: {}
  untrained/p/splitter_share: {}
  untrained/p/place_only_share: {}
