# The cells probe with a shorter session, for models whose steps are dear.
defaults:
  - cells
  - _self_

cells:
  visits_per_node: 8
