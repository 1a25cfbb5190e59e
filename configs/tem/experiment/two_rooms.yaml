# @package _global_
# Whether TEM maps two like rooms locally or globally.
defaults:
  - override /model: tem_for_rooms
  - override /world: two_rooms

experiment:
  name: two_rooms
  finding: In two rooms that look the same, the shares of the modular Hebbian TEM's units with a local and with a global map are reported.
  source: Carpenter et al. (2015), Grid cells form a global representation of connected environments

expect:
  shuffled/g/local_share: {max: 0.1}
  g/local_share: {}
  g/global_share: {}
  p/local_share: {}
  p/global_share: {}
  untrained/g/local_share: {}
  untrained/g/global_share: {}
  untrained/p/local_share: {}
  untrained/p/global_share: {}
  revisit_accuracy: {}
