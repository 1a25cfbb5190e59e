# An arena: the 2.2 m box with a rat that rests at four steps of five.
defaults:
  - box
  - _self_

_target_: envs.arenas.world.OpenField
motion:
  speed: 0.6
  turning: 1.0
  rest: 0.8
