# @package _global_
# CSCG joins two rooms at the corner that they share, and not at its decoy.
defaults:
  - override /model: cscg_for_stitching
  - override /world: stitched_rooms

experiment:
  name: cscg_stitched_rooms
  finding: From separate walks in two rooms, CSCG makes one map of 48 + 48 - 9 states. The shared patch is merged, and its decoy is not.
  source: George et al. (2021), Clone-structured graph representations enable flexible learning and vicarious evaluation of cognitive maps

expect:
  graph_recovered: {min: 1}
  states_used: {min: 87, max: 87}
  plan_optimality: {min: 0.99}
  one_clone/graph_recovered: {max: 0}
  one_clone/plan_optimality: {max: 0.5}
  bits_per_step: {}
  one_clone/bits_per_step: {}
