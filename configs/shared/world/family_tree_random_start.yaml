# The family trees, walked from a random person.
defaults:
  - family_tree
  - _self_

_target_: envs.graphs.family_tree.FamilyTree
start: random
