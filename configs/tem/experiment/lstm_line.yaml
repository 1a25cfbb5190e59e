# @package _global_
# The LSTM baseline for tem_line.
defaults:
  - override /model: lstm
  - override /world: line

experiment:
  name: lstm_line
  finding: An LSTM does not reach TEM's bound on ordered lists.
  source: Whittington et al. (2020), The Tolman-Eichenbaum Machine

expect:
  zero_shot_accuracy: {max: 0.9}
  untrained/zero_shot_accuracy: {max: 0.5}
