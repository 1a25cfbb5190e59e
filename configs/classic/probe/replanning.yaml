# Paths after the goal moves or a barrier appears, beside those of a habit.
replanning:
  _target_: classic.probes.predictive.replanning.Replanning
  n_problems: 20
  n_starts: 100 # for each goal
  barrier_size: 8 # links
  goal: null # the old goal's node; null: a new one in each problem
