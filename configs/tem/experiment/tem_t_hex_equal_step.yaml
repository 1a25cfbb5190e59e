# @package _global_
# Another way to grid cells: a penalty for conformal isometry, which reads true displacements.
defaults:
  - override /model: tem_t_equal_step
  - override /world: hex

experiment:
  name: tem_t_hex_equal_step
  finding: When equal true displacements must shift its code equally far (conformal isometry), TEM-t grows grid cells with one joint prediction too.
  source: Xu et al. (2025), On conformal isometry of grid cells; Schaeffer et al. (2023)

expect:
  zero_shot_accuracy: {min: 0.98}
  loop_closure_accuracy: {min: 0.98}
  g/grid_fraction: {min: 0.4}
  untrained/zero_shot_accuracy: {max: 0.5}
  untrained/g/grid_fraction: {max: 0.05}
