# A hexagon of 127 nodes, with six moves.
_target_: envs.lattices.Hexagonal
sides: [7] # side s gives 3s(s - 1) + 1 nodes; each walk draws one of the list
stay: false
n_symbols: 45
straight_bias: 2 # multiplies the odds of repeating the last action
heading_share: 0.0 # of the moves that follow a drifting heading; it needs straight_bias=1
vectors: null # a .npy or .csv file with a vector in each row, to be seen in place of symbols
