# Your own world, from a text map or an edge table: add world.path=FILE.
_target_: envs.io.files.FileWorld
path: ???
start: null # the name of a node; null: anywhere
exact_labels: false # true: NA is a name, Left and LEFT are two, and a frame of X is no wall
encoding: utf-8
n_symbols: 45
straight_bias: 1 # multiplies the odds of repeating the last action
vectors: null # a .npy or .csv file with a vector in each row, to be seen in place of symbols
