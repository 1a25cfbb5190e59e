# An arena: the 2.2 m box with the rat of Banino et al., 15 s in 100 steps.
defaults:
  - box
  - _self_

_target_: envs.arenas.world.OpenField
motion:
  dt: 0.15
  speed: 0.163
  turning: 0.81
