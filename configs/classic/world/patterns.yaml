# Long lists of unrelated patterns, to fill a memory.
_target_: envs.tasks.patterns.Patterns
size: 1000 # features of a pattern
n_patterns: 4000 # in a list
n_families: 1
similarity: 0.0 # r between two patterns of one family
