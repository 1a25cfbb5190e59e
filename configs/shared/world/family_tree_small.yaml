# A family tree of 31 people.
defaults:
  - family_tree
  - _self_

_target_: envs.graphs.family_tree.FamilyTree
generations: [5]
