# @package _global_
# CSCG recovers three aliased cliques with no actions.
defaults:
  - override /model: cscg
  - override /world: communities

experiment:
  name: cscg_communities
  finding: With no actions and eight symbols, CSCG recovers three cliques of five nodes.
  source: George et al. (2021), Clone-structured graph representations enable flexible learning and vicarious evaluation of cognitive maps

expect:
  graph_recovered: {min: 1}
  states_used: {min: 15, max: 15}
  plan_optimality: {min: 0.99}
  one_clone/graph_recovered: {max: 0}
  one_clone/plan_optimality: {max: 0.5}
  bits_per_step: {}
  one_clone/bits_per_step: {}
