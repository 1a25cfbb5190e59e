# The room of `walls`, on a plain random walk.
defaults:
  - walls
  - _self_

_target_: envs.graphs.policies.Walls
following: 0.0
