# Place and response choices in the plus maze, early and late.
choices:
  _target_: classic.probes.navigation.training.Choices
  early_trial: 8
