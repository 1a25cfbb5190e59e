# A box of 20 x 20, cut into ten arms by thin walls (Derdikman et al. 2009).
_target_: envs.graphs.corridors.Hairpin
n_arms: 10
length: 20
width: 2
n_symbols: 45
