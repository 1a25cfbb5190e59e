# A 5 x 5 room, with four moves.
defaults:
  - square
  - _self_

_target_: envs.lattices.Square
sides: [5]
