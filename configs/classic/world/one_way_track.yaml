# A loop of 100 nodes, run mostly one way.
_target_: envs.graphs.corridors.Track
length: 100
forward: 0.66 # the share of moves (Stachenfeld et al. 2017)
n_symbols: 45
