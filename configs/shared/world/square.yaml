# Square rooms of side 8 to 11, with four moves.
_target_: envs.lattices.Square
sides: [8, 9, 10, 11] # each walk draws one of the list
stay: false
n_symbols: 45
straight_bias: 2 # multiplies the odds of repeating the last action
heading_share: 0.0 # of the moves that follow a drifting heading; it needs straight_bias=1
vectors: null # a .npy or .csv file with a vector in each row, to be seen in place of symbols
