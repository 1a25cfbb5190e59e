# An arena with your own tracked path: add world.path=FILE.
defaults:
  - override /probe@_global_.probe: [integration, cells, population, lesions]

_target_: cogmaps.recordings.tracked.Tracked
path: ??? # CSV, .mat, .npz or .nwb
file: # names of its columns or variables, as for a recording
  time: time
  x: x
  "y": "y"
  xy: null
  time_unit: null
  frame_rate: null # in Hz, if the file holds no times
  body_part: null # of DeepLabCut or SLEAP
  min_likelihood: 0.6
  encoding: utf-8
outline: rectangle
size: [2.2, 2.2]
walls: []
fit: true # scale the path to fill the arena; false: it must lie in the arena as saved
dt: 0.02
speed: 1.024 # the path is replayed at this mean speed, which is that of world=box; null: its own
held_out: 0.25 # the end of the path, which training never sees
trial_length: null
bin_size: 0.06875
floor: # tiles with a symbol each, for a model that sees them
  tile_size: null # null: a twentieth of the longer side
  n_symbols: 45
vectors: null # a .npy or .csv file with a vector in each row, to be seen in place of symbols
