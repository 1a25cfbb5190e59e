# @package _global_
# CSCG recovers a room of 48 places from four symbols.
defaults:
  - override /model: cscg
  - override /world: aliased_room

experiment:
  name: cscg_aliased_room
  finding: From a random walk that sees only four symbols, CSCG recovers the room's graph, and plans shortest paths in it.
  source: George et al. (2021), Clone-structured graph representations enable flexible learning and vicarious evaluation of cognitive maps

expect:
  graph_recovered: {min: 1}
  states_used: {min: 48, max: 48}
  plan_optimality: {min: 0.99}
  one_clone/graph_recovered: {max: 0}
  one_clone/plan_optimality: {max: 0.5}
  bits_per_step: {}
  one_clone/bits_per_step: {}
  clones/place_fraction: {}
