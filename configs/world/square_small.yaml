# A 5 x 5 room, with four moves.
defaults:
  - square
  - _self_

sides: [5]
