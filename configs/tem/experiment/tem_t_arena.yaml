# @package _global_
# TEM-t grows grid and place cells in open space, and keeps them on a real rat's path.
defaults:
  - override /model: tem_t_arena
  - override /world: winding_box

experiment:
  name: tem_t_arena
  finding: Given its velocity and trained to predict the floor, TEM-t grows grid cells in a square box, and its memory units are place cells. With landmark correction the grids hold along a real rat's ten minutes, uncut, and without it they do not.
  source: Whittington, Warren and Behrens (2022), Relating transformers to models and neural representations of the hippocampal formation

expect:
  g/grid_fraction: {min: 0.3}
  p/place_fraction: {min: 0.3}
  uncut_rat/g/grid_fraction: {min: 0.3}
  return_accuracy: {}
  ideal_agent/return_accuracy: {}
  untrained/return_accuracy: {}
  untrained/g/grid_fraction: {max: 0.05}
  untrained/p/place_fraction: {max: 0.1}
  uncorrected/uncut_rat/g/grid_fraction: {max: 0.1}
