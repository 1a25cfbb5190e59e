# A task: four items with their own delays, lap after lap (El-Gaby et al. 2024).
defaults:
  - override /probe@_global_.probe: [task, progress]

_target_: envs.tasks.prefrontal.DelayLoop
size: 4 # items
n_symbols: 10
delays: [3, 5] # fewest and most blanks after an item
shared: false # true: one delay for all the items of a trial
