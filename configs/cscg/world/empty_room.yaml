# A room of 6 x 8 in which only walls and corners look different.
defaults:
  - aliased_room
  - _self_

_target_: envs.graphs.rooms.Room
rows: [abbbbbbc, deeeeeef, deeeeeef, deeeeeef, deeeeeef, ghhhhhhi]
