# A room of 20 x 20, with a plain random walk.
_target_: envs.lattices.Square
sides: [20]
stay: false
n_symbols: 45
straight_bias: 1 # multiplies the odds of repeating the last action
