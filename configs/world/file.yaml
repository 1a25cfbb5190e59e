# Your own world, from a text map or an edge table: add world.path=FILE.
_target_: envs.files.FileWorld
path: ???
start: null # the name of a node; null: anywhere
encoding: utf-8
n_symbols: 45
straight_bias: 1 # multiplies the odds of repeating the last action
vectors: null # a .npy or .csv file with a vector in each row, to be seen in place of symbols
