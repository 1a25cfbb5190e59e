# @package _global_
# TEM with Hebbian memory, and a short recipe for worlds of up to about 30 nodes.
defaults:
  - tem_paper
  - _self_

# The rates, losses and their ramps are the published ones. Training ends at a third of the Hebbian
# ramp: when that ramp is shortened with the rest, nothing is learned.
model:
  n_modules: 2 # not the paper's five. In a small world the decoded module needs the units
  g_sizes: [48, 24, 24, 18, 18]
  address_sizes: [20, 6, 6, 6, 6]
  decoder_width: 64
  trust_midpoint: 400

data: # walks grow from 40 steps to 200, where the paper's shrink from thousands
  first_walk_chunks: [2, 2]
  walk_chunks: [10, 10]
  walk_change_steps: 2000

optimizer:
  lr: 1e-3
  decay_shape: linear
  decay_start: 2000
  decay_steps: 3000
  final_fraction: 0.03
  clip_each_tensor: false

trainer:
  max_steps: 5000
  keep_every: 250
