# A task: immediate serial recall of a list that repeats.
defaults:
  - override /probe@_global_.probe: [task, slots, algebra, demixing]

_target_: envs.tasks.cyclic.Recall
size: 6 # items
n_symbols: 10
