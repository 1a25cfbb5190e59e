# An arena: a 1 m box, with a slower rat.
defaults:
  - box
  - _self_

_target_: envs.arenas.world.OpenField
size: [1.0, 1.0]
bin_size: 0.03125
motion:
  speed: 0.5
  wall_zone: 0.0
