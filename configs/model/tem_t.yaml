# @package _global_
# TEM-t: modular path integration and an attention memory.
model:
  _target_: tem.transformer.TEMt
  n_modules: 2 # one periodic module alone confuses distant nodes
  module_size: 48
  beta: 16.0 # sharpness of attention. Not the paper's log(memories): a low, fixed value makes g periodic
  first_module_weight: 3.0 # not in the paper: its share of a key, against 1 for each other module
  match_threshold: 0.9 # no write when a memory of this symbol has a key this close; above 1, always write
  p_units: 128 # how many of the first memories are shown as layer p; memory itself has no limit
  equal_step_weight: 8.0 # not in the paper; acts only in a plane with moves of one length
  equal_step_lags: [1, 3] # steps over which it compares; with [1] alone some seeds grow square lattices
  landmarks: false
  landmark_beta: 4.0

data:
  batch_size: 16
  chunk_length: 128
  first_chunk_length: 4 # from longer first walks, g collapses on small rings and tori
  growth_steps: 3200

optimizer:
  lr: 3e-3
  weight_decay: 0.3 # keeps a lattice from freezing while it is still sheared
  decay_start: 1600
  decay_steps: 2000
  final_fraction: 0.03

trainer:
  max_steps: 3600
