# With frozen weights: maps of value and policy, trials from anywhere, and a probe trial.
search:
  _target_: classic.probes.navigation.frozen.Search
  near: 0.4 # a distance from the platform
  n_trials: 4
