# An arena: the 2.2 m box with no walls, its opposite edges joined.
defaults:
  - box
  - _self_

_target_: envs.arenas.world.OpenField
periodic: true
