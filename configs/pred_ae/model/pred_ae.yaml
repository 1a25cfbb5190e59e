# @package _global_
# The predictive autoencoder on walks in one graph world.
model:
  _target_: pred_ae.walker.PredictiveAutoencoder
  n_units: 64
  persistence: 0.5 # of the trace of earlier cues
  outcome_weight: 9.0

data:
  batch_size: 16
  chunk_length: 32

optimizer:
  lr: 1e-2
  decay_start: 1000
  decay_steps: 500
  final_fraction: 0.03

trainer:
  max_steps: 1500
