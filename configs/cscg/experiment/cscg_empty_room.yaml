# @package _global_
# CSCG recovers a room whose whole interior looks the same.
defaults:
  - override /model: cscg_for_open_rooms
  - override /world: empty_room

experiment:
  name: cscg_empty_room
  finding: CSCG tells apart the 24 inner places of an empty room, which all look the same.
  source: George et al. (2021), Clone-structured graph representations enable flexible learning and vicarious evaluation of cognitive maps

expect:
  graph_recovered: {min: 1}
  states_used: {min: 48, max: 48}
  plan_optimality: {min: 0.99}
  one_clone/graph_recovered: {max: 0}
  one_clone/plan_optimality: {max: 0.5}
  bits_per_step: {}
  one_clone/bits_per_step: {}
