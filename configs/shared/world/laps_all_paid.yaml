# A maze: the same four laps, each with a reward.
defaults:
  - laps
  - _self_

_target_: envs.graphs.mazes.Laps
every_lap: true
