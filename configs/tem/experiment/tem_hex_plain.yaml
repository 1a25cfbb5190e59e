# @package _global_
# The same world with the published machine and its short recipe.
defaults:
  - override /model: tem
  - override /world: hex_small

experiment:
  name: tem_hex_plain
  finding: With none of the modular TEM's departures, the short recipe's accuracy and cell types in the same world are reported.
  source: Whittington et al. (2020), The Tolman-Eichenbaum Machine

expect:
  untrained/zero_shot_accuracy: {max: 0.5}
  zero_shot_accuracy: {}
  g/grid_fraction: {}
  g/band_fraction: {}
  p/place_fraction: {}
