# Binary family trees of 15, 31 and 63 people, with ten relations, walked from the root.
_target_: envs.graphs.family_tree.FamilyTree
generations: [4, 5, 6]
start: root # or random
n_symbols: 45
straight_bias: 1 # multiplies the odds of repeating the last action
vectors: null # a .npy or .csv file with a vector in each row, to be seen in place of symbols
