# The published TEM's hexagons of 61, 91 and 127 nodes, walked in the same way as square_paper.
defaults:
  - hex
  - _self_

_target_: envs.lattices.Hexagonal
sides: [5, 6, 7]
stay: true
straight_bias: 1
heading_share: 0.2
