# A loop of 16 nodes, walked both ways.
_target_: envs.lattices.Ring
lengths: [16]
stay: false
n_symbols: 45
straight_bias: 2 # multiplies the odds of repeating the last action
vectors: null # a .npy or .csv file with a vector in each row, to be seen in place of symbols
