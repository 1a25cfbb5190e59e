# A water maze of 2 m with a hidden platform, for agents that choose their own moves.
_target_: envs.water_maze.WaterMaze
outline: circle # as for an arena
size: [2.0, 2.0]
walls: []
platform: [0.35, 0.35] # where it is if it never moves; null: drawn for each agent
platform_radius: 0.05
starts: [[0.95, 0], [0, 0.95], [-0.95, 0], [0, -0.95]] # null: anywhere
groups: {fixed: null} # each group's number of trials before its platform moves; null: never
led: false # the agent is led to each new platform
speed: 0.3
dt: 0.1
time_limit: 120.0 # seconds, after which the agent is put on the platform
