# @package _global_
# Whether CSCG maps two like rooms locally or globally.
defaults:
  - override /model: cscg_for_mazes
  - override /world: two_rooms

experiment:
  name: two_rooms_cscg
  finding: In two rooms that look the same, the shares of CSCG's clones with a local and with a global map are reported.
  source: Carpenter et al. (2015), Grid cells form a global representation of connected environments

expect:
  one_clone/graph_recovered: {max: 0}
  graph_recovered: {}
  states_used: {}
  clones/local_share: {}
  clones/global_share: {}
