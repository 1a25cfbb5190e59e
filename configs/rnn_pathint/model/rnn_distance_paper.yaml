# @package _global_
# The distance-preserving RNN for its published 50,000 updates, for world=box_bouncing.
defaults:
  - override /probe: [integration, cells, population, lesions, real_path]

model:
  _target_: rnn_pathint.distance.DistanceRNN
  n_units: 256
  activation: relu
  alpha: 0.54 # the weight of distances, against capacity
  sigma: 1.2 # how far distances are preserved, in lengths times the gain
  senses: velocity
  gain: 5.712 # makes the 2.2 m box the paper's, of side 4 pi
  targets: null # name some to add a readout, and its error to the loss
  cells:
    n_place: 256
    width: 0.12
    surround: 2.0
    n_heading: 0
    concentration: 20.0
    unit_cue: false
  penalties:
    recurrent: 0.0
    input: 0.0
    readout: 0.0
    rate: 0.0

data:
  batch_size: 64
  chunk_length: 9 # with the start, ten positions

optimizer:
  lr: 1e-3
  gradient_clip: null

trainer:
  max_steps: 50000
  keep_every: 2500
