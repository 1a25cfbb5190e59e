# @package _global_
# TEM predicts along new edges in a 5 x 5 room.
defaults:
  - override /model: tem
  - override /world: square_small

experiment:
  name: tem_square
  finding: With its path from memory to position on, TEM predicts along edges it has never taken, so its accuracy follows the nodes it has seen and not the edges.
  source: Whittington et al. (2020), The Tolman-Eichenbaum Machine

expect:
  zero_shot_accuracy: {min: 0.9}
  gap_to_node_agent: {max: 0.1}
  gap_to_edge_agent: {min: 0.1}
  untrained/zero_shot_accuracy: {max: 0.5}
