# The published TEM's square rooms: the walker may stay, and keeps to a drifting heading.
defaults:
  - square
  - _self_

_target_: envs.lattices.Square
stay: true
straight_bias: 1
heading_share: 0.25
