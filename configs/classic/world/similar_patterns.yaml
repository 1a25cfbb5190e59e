# Lists of patterns in families, which a memory may confuse.
_target_: envs.tasks.patterns.Patterns
size: 400 # features of a pattern
n_patterns: 100 # in a list
n_families: 2
similarity: 0.8 # r between two patterns of one family
