# An arena: the 2.2 m box with the walks of Pettersen et al., scaled from a side of 4 pi.
defaults:
  - box
  - _self_

_target_: envs.arenas.world.OpenField
motion:
  dt: 0.2 # the paper's steps have no duration
  speed: 0.1646
  turning: 0.644
  wall_zone: 0.0
