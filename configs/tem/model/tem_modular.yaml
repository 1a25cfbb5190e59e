# @package _global_
# TEM's Hebbian memory with non-negative modules of g: the base of the recipes for rooms and mazes.
model:
  _target_: tem.hebbian.modular.ModularTEM
  n_modules: 3
  module_size: 24
  beta: 4.0 # the decoder's fixed sharpness
  recall_rounds: 1
  persistence: 0.5 # kappa
  hebbian_rate: 0.16 # eta
  retention: 0.9999 # lambda
  ramp: 2800 # updates over which eta and kappa rise from half
  equal_step_weight: 4.0
  equal_step_lags: [1, 3]
  policy_weight: 0.0 # of foreseeing the next move, by one more module
  symbol_input: false # that module hears the named symbols
  outcome_weight: 1.0 # of predicting a named symbol, such as a reward
  sparsity: 0.05 # L1 on g
  noise: 0.015 # in g, during training
  span: 64 # memory is clipped, and its gradient cut, after this many steps
  implementation: fast # or low_rank, or plain: the same numbers, more slowly

data:
  batch_size: 12
  chunk_length: 128
  first_chunk_length: 4
  growth_steps: 2800

optimizer:
  lr: 5e-3
  weight_decay: 0.3
  decay_start: 1000
  decay_steps: 1800
  final_fraction: 0.03

trainer:
  max_steps: 2800
