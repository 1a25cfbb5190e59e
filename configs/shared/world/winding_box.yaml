# An arena: the 2.2 m box, with long and winding steps, so that a short walk often crosses itself.
defaults:
  - box
  - _self_

_target_: envs.arenas.world.OpenField
motion:
  dt: 0.1
  speed: 0.9
  turning: 3.5
  wall_zone: 0.0
  rest: 0.15
