# @package _global_
# The LSTM baseline for tem_square.
defaults:
  - override /model: lstm
  - override /world: square_small

experiment:
  name: lstm_square
  finding: An LSTM does not reach TEM's bound in a 5 x 5 room.
  source: Whittington et al. (2020), The Tolman-Eichenbaum Machine

expect:
  zero_shot_accuracy: {max: 0.9}
  untrained/zero_shot_accuracy: {max: 0.5}
