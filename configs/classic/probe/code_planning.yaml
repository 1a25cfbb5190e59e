# Paths planned from the start's and the goal's codes alone.
code_planning:
  _target_: classic.probes.predictive.spectra.CodePlanning
  n_goals: 20
  n_starts: 100 # for each goal
  goal: null # a node's name; null: drawn at random
