# A task: walk on a torus, and say what is at a place on returning.
defaults:
  - override /probe@_global_.probe: [task, slots, algebra, demixing]

_target_: envs.tasks.cyclic.Torus
size: 3 # positions a side
n_symbols: 10
