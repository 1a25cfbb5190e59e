# A 32 x 32 square whose edges wrap, with a plain random walk.
_target_: envs.lattices.Torus
sides: [32]
stay: false
n_symbols: 45
straight_bias: 1 # multiplies the odds of repeating the last action
