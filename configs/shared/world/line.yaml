# Transitive inference: 4 to 6 ordered items, with jumps of 1 to 4 either way.
_target_: envs.lattices.Line
lengths: [4, 5, 6]
max_jump: 4
n_symbols: 45
straight_bias: 1 # multiplies the odds of repeating the last action
vectors: null # a .npy or .csv file with a vector in each row, to be seen in place of symbols
