# The room with objects, on a plain random walk.
defaults:
  - objects
  - _self_

_target_: envs.graphs.policies.Objects
approach: 0.0
