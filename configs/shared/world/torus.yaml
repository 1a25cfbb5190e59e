# An 8 x 8 square whose edges wrap.
_target_: envs.lattices.Torus
sides: [8]
stay: false
n_symbols: 45
straight_bias: 2 # multiplies the odds of repeating the last action
vectors: null # a .npy or .csv file with a vector in each row, to be seen in place of symbols
