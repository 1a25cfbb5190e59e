# Place and response choices in the plus maze, early and late.
choices:
  _target_: cogmaps.evaluation.navigation.diaries.Choices
  early_trial: 8
