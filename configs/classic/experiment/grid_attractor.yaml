# @package _global_
# Burak and Fiete's sheet gives grid cells on a torus, on a real rat's path too.
defaults:
  - override /model: sheet
  - override /world: box

experiment:
  name: grid_attractor
  finding: The cells of an inhibitory sheet are grid cells, on simulated paths and on a real rat's, and their activity lies on a torus.
  source: Burak and Fiete (2009), Accurate path integration in continuous attractor network models of grid cells

expect:
  g/grid_fraction: {min: 0.9}
  rat/g/grid_fraction: {min: 0.9}
  uncut_rat/g/grid_fraction: {min: 0.9}
  g/torus: {min: 1}
  relative_error: {max: 0.2}
  untrained/g/grid_fraction: {max: 0.05}
  untrained/g/torus: {max: 0}
  uncut_rat/mean_position_error: {}
  position_error: {}
  g/median_grid_spacing: {}
