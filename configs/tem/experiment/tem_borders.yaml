# @package _global_
# An agent that follows walls grows border cells.
defaults:
  - override /model: tem_for_rooms
  - override /world: walls

experiment:
  name: tem_borders
  finding: Trained on an agent that follows walls, the modular Hebbian TEM has border cells in g that keep their wall in new worlds.
  source: Whittington et al. (2020), The Tolman-Eichenbaum Machine

expect:
  g/border_share: {min: 0.06}
  shuffled/g/border_share: {max: 0.02}
  untrained/g/border_share: {max: 0.02}
