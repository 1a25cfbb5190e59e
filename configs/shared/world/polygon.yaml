# An arena: an L-shaped room with an inner wall, or any corners that you give.
defaults:
  - box
  - _self_

_target_: envs.arenas.world.OpenField
outline: [[-1.1, -1.1], [1.1, -1.1], [1.1, 0], [0, 0], [0, 1.1], [-1.1, 1.1]]
size: null
walls:
  - [[0, -1.1], [0, -0.5]]
