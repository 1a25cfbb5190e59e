# The family trees, walked from a random person.
defaults:
  - family_tree
  - _self_

start: random
