# An arena: the 2.2 m box with the rat of Cueva and Wei, mostly at rest, from the centre.
defaults:
  - box
  - _self_

_target_: envs.arenas.world.OpenField
motion:
  speed: 0.5
  turning: 1.0
  rest: 0.9
  start: [0, 0]
