# An arena with a real rat's path (Sargolini et al. 2006). Needs pip install '.[rat]'.
defaults:
  - override /probe@_global_.probe: [integration, cells, population, lesions]

_target_: cogmaps.recordings.tracked.Rat
outline: rectangle
size: [2.2, 2.2]
dt: 0.02
speed: 1.024 # the path is replayed at this mean speed, which is that of world=box; null: its own
held_out: 0.25 # the end of the path, which training never sees
trial_length: null
bin_size: 0.06875
floor: # tiles with a symbol each, for a model that sees them
  tile_size: null # null: a twentieth of the longer side
  n_symbols: 45
vectors: null # a .npy or .csv file with a vector in each row, to be seen in place of symbols
