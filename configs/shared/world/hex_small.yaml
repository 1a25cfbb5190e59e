# A hexagon of 91 nodes.
defaults:
  - hex
  - _self_

_target_: envs.lattices.Hexagonal
sides: [6]
