# @package _global_
# The SR's eigenvectors break at the walls of a hairpin maze.
defaults:
  - override /model: successor
  - override /world: hairpin
  - override /probe: [successor, fragments]

experiment:
  name: sr_hairpin
  finding: In a hairpin maze, the SR's eigenvectors are smooth within an arm and break from one arm to the next.
  source: Stachenfeld, Botvinick and Gershman (2017), The hippocampus as a predictive map

expect:
  similarity_in_arm: {min: 0.8}
  similarity_across_wall: {max: 0.3}
  no_walls/similarity_across_wall: {min: 0.6}
  next_arm_correlation: {}
  like_arm_correlation: {}
