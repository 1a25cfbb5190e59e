# @package _global_
# TEM-t in open space: it takes velocity, predicts the floor, and corrects itself by landmarks.
defaults:
  - tem_t
  - _self_
  - override /probe: [floor, cells_brief, real_path]

model:
  _target_: tem.transformer.OpenSpaceTEMt
  n_modules: 4
  beta: 16.0
  timescales: [1000.0]
  spread_weight: 0.06 # with 0.25, most modules grow bands
  noise: 0.0
  landmarks: true
  landmark_beta: 16.0
  landmark_gain: 0.12

data:
  chunk_length: 80
  growth_steps: 2400

optimizer:
  decay_start: 1200
  decay_steps: 1200
