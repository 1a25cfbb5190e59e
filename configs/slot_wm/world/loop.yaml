# A task: walk back and forth on a loop, and say what is at a place on returning.
defaults:
  - override /probe@_global_.probe: [task, slots, algebra, demixing]

_target_: envs.tasks.cyclic.Loop
size: 5 # positions
n_symbols: 10
