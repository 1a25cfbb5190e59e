# @package _global_
# TEM with the published sizes and schedules, for world=square_paper or hex_paper.
model:
  _target_: tem.hebbian.model.TEM
  n_modules: 5 # uses this many entries of each of the next three lists, fastest module first
  g_sizes: [30, 30, 24, 18, 18]
  address_sizes: [10, 10, 8, 6, 6] # how many of those units address memory
  smoothing: [0.01, 0.7, 0.91, 0.97, 0.99] # of the senses, at the start of training
  action_width: 20
  decoder_width: 200
  memory_to_position: true
  n_memories: 2
  recall_rounds: 5
  persistence: 0.8 # kappa
  hebbian_rate: 0.5 # eta
  retention: 0.9999 # lambda
  consistency_weight: 1.0
  g_penalty: 0.01
  p_penalty: 0.02
  hebbian_ramp: 16000 # this and the next five are in updates
  retention_ramp: 200
  consistency_ramp: 2000
  sparsity_ramp: 4000
  trust_midpoint: 0
  trust_scale: 200
  span: ${data.chunk_length} # memory is clipped, and its gradient cut, after this many steps
  learn_stay: false # the action called stay leaves g as it is
  implementation: fast # or low_rank, or plain: the same numbers, more slowly

data:
  batch_size: 16
  chunk_length: 25
  first_walk_chunks: [144, 248] # 40 to 69 steps for each of 90 nodes,
  walk_chunks: [18, 122] # falling to 5 to 34
  walk_change_steps: 15000

optimizer:
  lr: 9.4e-4
  epsilon: 1e-7 # Keras's
  decay_shape: exponential
  decay_steps: 4000
  final_fraction: 0.0851 # 8e-5
  gradient_clip: 2.0
  clip_each_tensor: true

trainer:
  max_steps: 50000
  keep_every: 1000
