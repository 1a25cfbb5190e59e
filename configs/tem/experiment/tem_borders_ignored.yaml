# @package _global_
# On a plain random walk, border cells are rarer.
defaults:
  - override /model: tem_for_rooms
  - override /world: walls_ignored

experiment:
  name: tem_borders_ignored
  finding: With a plain random walk, border cells are rarer than the least that tem_borders claims.
  source: Whittington et al. (2020), The Tolman-Eichenbaum Machine

expect:
  g/border_share: {max: 0.03}
