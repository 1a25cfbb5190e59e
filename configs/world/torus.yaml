# An 8 x 8 square whose edges wrap.
_target_: envs.lattices.Torus
sides: [8]
stay: false
n_symbols: 45
straight_bias: 2 # multiplies the odds of repeating the last action
