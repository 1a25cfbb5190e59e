# @package _global_
# Maps grown from the targets' covariance are hexagonal only if non-negative.
defaults:
  - override /model: pattern_formation
  - override /world: box

experiment:
  name: pattern_formation
  finding: Maps that maximise their share of the covariance of centre-surround place cells are hexagonal with non-negativity, and not without.
  source: Sorscher, Mel, Ganguli and Ocko (2019), A unified theory for the origin of grid cells through the lens of pattern formation

expect:
  g/grid_fraction: {min: 0.8}
  unconstrained/grid_fraction: {max: 0.1}
  untrained/g/grid_fraction: {max: 0.05}
  g/median_grid_spacing: {}
