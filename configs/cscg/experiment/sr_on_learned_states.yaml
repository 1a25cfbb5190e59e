# @package _global_
# An SR over CSCG's states solves a room that an SR over symbols cannot.
defaults:
  - override /model: cscg
  - override /world: aliased_room
  - override /probe: [learned_states]

experiment:
  name: sr_on_learned_states
  finding: In a room of 48 places and four symbols, an SR over a trained CSCG's states leads to any goal by a near-shortest path. An SR over the symbols does not.
  source: Figure 7c of Whittington et al. (2022), How to build a cognitive map

expect:
  sr_efficiency: {min: 0.9}
  sr_goals_reached: {min: 0.95}
  observations/sr_efficiency: {max: 0.4}
  untrained/sr_efficiency: {max: 0.4}
  observations/sr_goals_reached: {}
  random/sr_efficiency: {max: 0.4}
