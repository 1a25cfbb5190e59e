# @package _global_
# A Hebbian TEM that grows grid, band and place cells from prediction alone.
defaults:
  - override /probe: [accuracy, cells, remapping, anchoring]

model:
  _target_: tem.hebbian.delta.DeltaTEM
  module_size: 24
  spread_weights: [0.2, 0.3, 0.5, 2.2] # a module each: the reward for activity spread over units
  module_rate: 0.7 # eta of each module's own synapses, which the loss reads
  hebbian_rate: 1.0 # eta of the memory that all modules share, which makes the prediction
  beta: 4.5 # the decoder's fixed sharpness
  sensory_gain: 0.1 # of the position that the symbol recalls, against 1 for path integration
  sensory_rate: 0.1 # eta of the synapses from the symbol to g
  sensory_start: 1500 # the update from which training includes that correction
  noise: 0.02 # in g, during training

data:
  batch_size: 16
  chunk_length: 48
  first_chunk_length: 4
  growth_steps: 1400

optimizer:
  lr: 5e-3
  weight_decay: 0.6
  decay_start: 1000
  decay_steps: 800
  final_fraction: 0.03

trainer:
  max_steps: 1800
