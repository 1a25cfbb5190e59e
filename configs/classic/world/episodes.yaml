# Lists of unrelated patterns, which are met over many days.
_target_: envs.tasks.patterns.Patterns
size: 400 # features of a pattern
n_patterns: 100 # in a list
n_families: 1
similarity: 0.0 # r between two patterns of one family
