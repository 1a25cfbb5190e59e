# @package _global_
# TEM with Hebbian memory, and a short recipe for worlds of up to about 30 nodes.
defaults:
  - tem_paper
  - _self_

# Everything here departs from the paper. The Hebbian ramp is kept, so training ends a third of the
# way up it: when it is shortened with the rest, nothing is learned.
model:
  n_modules: 2
  address_sizes: [14, 10, 8, 6, 6]
  decoder_width: 64
  g_penalty: 0.03 # with 0.01, g can stick at its clip
  p_penalty: 0.0
  consistency_ramp: 8000
  trust_midpoint: 400

data:
  chunk_length: 20
  first_walk_chunks: [1, 4] # unequal, so that walks change world at different updates
  walk_chunks: [10, 10]
  walk_change_steps: 3000

optimizer:
  lr: 1e-3
  epsilon: 1e-8
  decay_shape: linear
  decay_start: 2000
  decay_steps: 3000
  final_fraction: 0.03
  clip_each_tensor: false

trainer:
  max_steps: 5000
  keep_every: 250
