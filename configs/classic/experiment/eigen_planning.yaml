# @package _global_
# One set of eigenvectors plans, samples and path integrates.
defaults:
  - override /model: spectral
  - override /world: torus_large

experiment:
  name: eigen_planning
  finding: Goals are reached from the start's and the goal's codes alone. Reweighting the spectrum turns diffusion into super-diffusion, and plane waves close loops exactly.
  source: Box 5 of Whittington et al. (2022), How to build a cognitive map

expect:
  goals_reached: {min: 0.95}
  efficiency: {min: 0.9}
  random/goals_reached: {max: 0.5}
  diffusive/spread_exponent: {min: 0.4, max: 0.65}
  super_diffusive/spread_exponent: {min: 0.8}
  diffusive/long_jumps: {max: 0.005}
  super_diffusive/long_jumps: {min: 0.05}
  loop_error: {max: 1.0e-6}
  end_found: {min: 1}
  real_waves/end_found: {max: 0.1}
