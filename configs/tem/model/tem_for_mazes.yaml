# @package _global_
# The modular TEM for tasks with latent states. Its last module hears the outcomes.
defaults:
  - tem_modular
  - _self_

model:
  n_modules: 2
  module_size: 16
  persistence: 0.3
  hebbian_rate: 0.1
  ramp: 0
  sparsity: 0.1
  noise: 0.02
  symbol_input: true
  outcome_weight: 20.0
  span: 50

data:
  batch_size: 5
  chunk_length: 200
  growth_steps: 0

optimizer:
  lr: 5e-3
  decay_start: 400
  decay_steps: 600

trainer:
  max_steps: 1000
