# The water maze, with a second group whose platform moves after every four trials.
defaults:
  - water_maze
  - _self_

_target_: envs.water_maze.WaterMaze
groups: {daily: 4}
