# @package _global_
# Summed grids give place cells, which remap when the modules realign.
defaults:
  - override /model: summed_grids
  - override /world: box_bouncing

experiment:
  name: grid_to_place
  finding: Cells that sum several grid modules and inhibit each other are place cells, with random weights as well as learned ones. The finest module alone gives none. When each module turns and shifts by its own amount, the finer grids keep their relations and the place cells remap globally.
  source: Rolls, Stringer and Elliot (2006), Entorhinal cortex grid cells can map to hippocampal place cells by competitive learning; Fyhn et al. (2007)

expect:
  p/place_fraction: {min: 0.7}
  one_module/place_fraction: {max: 0.1}
  p/remapping_map_correlation: {max: 0.1}
  p/median_stability: {min: 0.8}
  g/module0_realigned_correlation: {min: 0.8}
  g/module0_phase_relations: {min: 0.8}
  g/module1_realigned_correlation: {min: 0.8}
  g/module1_phase_relations: {min: 0.8}
  untrained/p/place_fraction: {}
