# @package _global_
# Oja's rule on place cells gives hexagons only with non-negative weights.
defaults:
  - override /model: oja
  - override /world: box_periodic

experiment:
  name: place_to_grid
  finding: Linear cells that learn from centre-surround place cells by Oja's rule become grid cells if their weights cannot be negative, and not otherwise.
  source: Dordek, Soudry, Meir and Derdikman (2016), Extracting grid cell characteristics from place cell inputs using non-negative principal component analysis

expect:
  g/grid_fraction: {min: 0.7}
  unconstrained/grid_fraction: {max: 0.15}
  untrained/g/grid_fraction: {max: 0.05}
  unconstrained/square_fraction: {}
