# A plain of 100 x 100 m, across which an agent is first led to its goal by a roundabout way.
defaults:
  - water_maze
  - _self_

_target_: envs.water_maze.WaterMaze
outline: rectangle
size: [100.0, 100.0]
platform: null
platform_radius: 0.25
starts: [[-48, -48]]
led: true
speed: 1.0
dt: 1.0
time_limit: 200.0
