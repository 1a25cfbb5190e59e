# @package _global_
# The modular TEM, learning from the next symbol alone. Its cells are reported, not promised.
defaults:
  - override /model: tem_modular_unpenalised
  - override /world: hex_small
  - override /probe: [accuracy, cells]

experiment:
  name: tem_hex_unpenalised
  finding: Without the equal-step penalty, the modular TEM's accuracy and cell types are reported.
  source: Whittington et al. (2020), The Tolman-Eichenbaum Machine

expect:
  untrained/zero_shot_accuracy: {max: 0.5}
  zero_shot_accuracy: {}
  g/grid_fraction: {}
  g/band_fraction: {}
  p/place_fraction: {}
