# @package _global_
# CSCG finds a shortest way home in a relabelled room.
defaults:
  - override /model: cscg_for_transfer
  - override /world: drawn_room

experiment:
  name: cscg_transfer
  finding: With its graph frozen and its emissions learned again from 40 steps in a relabelled room, CSCG plans a shortest way home.
  source: George et al. (2021), Clone-structured graph representations enable flexible learning and vicarious evaluation of cognitive maps

expect:
  transfer_optimality: {min: 0.9}
  one_clone/transfer_optimality: {max: 0.5}
  old_emissions/transfer_optimality: {max: 0.5}
  actions_alone/transfer_optimality: {max: 0.5}
  transfer_share_seen: {}
