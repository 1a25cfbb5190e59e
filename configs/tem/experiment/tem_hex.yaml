# @package _global_
# A Hebbian TEM grows grid, band and place cells from prediction alone, and they remap together.
defaults:
  - override /model: tem_delta
  - override /world: hex_small

experiment:
  name: tem_hex
  finding: Trained to predict the next symbol, a Hebbian TEM predicts along new edges, with grid and band cells in g and place cells in p. Put down anywhere in a known world, it restores that world's grid phase from its senses. Entering a new one elsewhere, its grids realign and keep their relations, and place cells remap along grid fields.
  source: Whittington et al. (2020), The Tolman-Eichenbaum Machine

expect:
  zero_shot_accuracy: {min: 0.85}
  g/grid_fraction: {min: 0.3}
  g/band_fraction: {min: 0.05}
  p/place_fraction: {min: 0.05}
  g/return_correlation: {min: 0.7}
  new_world/g/return_correlation: {max: 0.3}
  uncorrected/g/return_correlation: {max: 0.3}
  untrained/g/return_correlation: {max: 0.5}
  same_start/g/return_correlation: {}
  g/module0_realigned_correlation: {min: 0.5}
  g/module0_phase_relations: {min: 0.7}
  p/remapping_map_correlation: {max: 0.2}
  grid_at_place_peak: {}
  grid_at_place_peak_p: {max: 0.05}
  shuffled/grid_at_place_peak: {}
  untrained/zero_shot_accuracy: {max: 0.5}
  untrained/g/grid_fraction: {max: 0.05}
  untrained/g/band_fraction: {max: 0.02}
  untrained/p/place_fraction: {max: 0.02}
