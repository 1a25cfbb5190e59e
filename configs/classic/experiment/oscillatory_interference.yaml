# @package _global_
# Oscillators give grids with phase precession, and an attractor steadies them.
defaults:
  - override /model: oscillators
  - override /world: box

experiment:
  name: oscillatory_interference
  finding: Three velocity-controlled oscillators give grid cells that precess. With independent noise in each cell's oscillators the maps are lost within a trial, unless the cells drive an attractor whose bump entrains them all to their mean phase.
  source: Burgess (2008), Grid cells and theta as oscillatory interference; Bush and Burgess (2014), A hybrid oscillatory interference/continuous attractor network model of grid cell firing

expect:
  g/grid_fraction: {min: 0.9}
  g/precession: {max: -0.3}
  shuffled/g/precession: {min: -0.05}
  attractor/map_kept: {min: 0.8}
  noisy/map_kept: {max: 0.3}
  attractor/grid_fraction: {min: 0.9}
  untrained/g/grid_fraction: {max: 0.05}
  noisy/grid_fraction: {}
