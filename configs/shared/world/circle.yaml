# An arena: a circle 2.2 m across.
defaults:
  - box
  - _self_

_target_: envs.arenas.world.OpenField
outline: circle
