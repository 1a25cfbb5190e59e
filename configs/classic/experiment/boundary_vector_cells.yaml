# @package _global_
# Fields made of boundary vectors stretch with the box and double at a barrier.
defaults:
  - override /model: boundary_vectors
  - override /world: box_small

experiment:
  name: boundary_vector_cells
  finding: Thresholded sums of boundary vector cells are place cells. Their fields stretch along a box that is stretched, and many gain a second field when a barrier is put in.
  source: Hartley, Burgess, Lever, Cacucci and O'Keefe (2000), Modeling place fields in terms of the cortical inputs to the hippocampus

expect:
  p/place_fraction: {min: 0.5}
  p/stretch_along: {min: 1.2}
  p/stretch_across: {max: 1.1}
  p/doubled_share: {min: 0.2}
  unsensed/p/doubled_share: {max: 0.05}
  untrained/p/place_fraction: {max: 0.1}
  p/still_active: {}
  p/split_share: {}
