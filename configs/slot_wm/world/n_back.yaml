# A task: name the symbol of some steps ago.
defaults:
  - override /probe@_global_.probe: [task, slots, demixing]

_target_: envs.tasks.cyclic.NBack
size: 4 # steps back
n_symbols: 10
