# @package _global_
# The SR groups a graph's nodes by community.
defaults:
  - override /model: successor
  - override /world: communities
  - override /probe: [successor, clusters]

experiment:
  name: sr_communities
  finding: Though every node has four neighbours and every step is as likely, the SR groups nodes by community.
  source: Stachenfeld, Botvinick and Gershman (2017), The hippocampus as a predictive map

expect:
  clustering: {min: 0.99}
  boundary_gap: {min: 0.2}
  shuffled/clustering: {max: 0.1}
  untrained/clustering: {max: 0.1}
