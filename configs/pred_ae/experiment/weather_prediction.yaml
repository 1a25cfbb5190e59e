# @package _global_
# Accuracy rises while hippocampal error falls.
defaults:
  - override /model: cortico_hippocampal
  - override /world: weather

experiment:
  name: weather_prediction
  finding: In a probabilistic category task, accuracy rises from chance toward the optimum while the hippocampus's error falls.
  source: Gluck, Myers and Meeter (2005), Cortico-hippocampal interaction and adaptive stimulus representation

expect:
  intact/improvement/verdict: {min: 1}
  intact/all/prediction/share_of_optimum: {min: 0.9}
  intact/falling_error/verdict: {min: 1}
  intact/improvement/lower: {max: 0.55}
  optimum/all/prediction/accuracy: {}
  intact/all/prediction/accuracy: {}
  lesion/all/prediction/accuracy: {}
  intact/falling_error/higher: {}
  intact/falling_error/lower: {}
