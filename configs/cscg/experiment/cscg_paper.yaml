# @package _global_
# CSCG with the published settings and no merging. It has been run to the end.
defaults:
  - override /model: cscg_paper
  - override /world: aliased_room

experiment:
  name: cscg_paper
  finding: With the published settings, CSCG learns to predict the aliased room all but perfectly.
  source: George et al. (2021), Clone-structured graph representations enable flexible learning and vicarious evaluation of cognitive maps

expect:
  bits_per_step: {max: 0.05}
  one_clone/bits_per_step: {min: 1}
  states_used: {}
  plan_optimality: {}
