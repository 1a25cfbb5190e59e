# A room of 6 x 8 with symbols drawn from 20.
defaults:
  - aliased_room
  - _self_

_target_: envs.graphs.rooms.Room
rows: ["........", "........", "........", "........", "........", "........"]
n_symbols: 20
