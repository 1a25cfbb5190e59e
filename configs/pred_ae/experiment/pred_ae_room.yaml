# @package _global_
# The predictive autoencoder learns one room.
defaults:
  - override /model: pred_ae
  - override /world: square_small

experiment:
  name: pred_ae_room
  finding: Trained to reconstruct its input and predict the next symbol, the autoencoder learns one room. Its cell types are reported.
  source: Bush and Burgess, Models of hippocampal function, section 16.5.1

expect:
  revisit_accuracy: {min: 0.9}
  untrained/revisit_accuracy: {max: 0.2}
  hippocampus/place_fraction: {}
  untrained/hippocampus/place_fraction: {}
