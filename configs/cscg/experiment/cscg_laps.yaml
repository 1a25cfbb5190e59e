# @package _global_
# CSCG recovers the latent loop, with lap clones and no place-only ones.
defaults:
  - override /model: cscg_for_mazes
  - override /world: laps

experiment:
  name: cscg_laps
  finding: CSCG recovers the latent loop. It has lap clones, and none that codes the place alone where latent paths overlap.
  source: Whittington et al. (2022), How to build a cognitive map, figure 6

expect:
  graph_recovered: {min: 1}
  reward_share_of_ideal: {min: 0.9}
  clones/lap_share: {min: 0.01}
  clones/place_only_share: {max: 0}
  shuffled/clones/lap_share: {max: 0.002}
  one_clone/graph_recovered: {max: 0}
  states_used: {}
