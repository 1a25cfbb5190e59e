# The water maze, with a second group whose platform moves on every trial.
defaults:
  - water_maze
  - _self_

_target_: envs.water_maze.WaterMaze
groups: {random: 1}
