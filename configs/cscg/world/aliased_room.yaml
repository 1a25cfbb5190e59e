# A room of 6 x 8 with only four symbols (George et al. 2021).
_target_: envs.graphs.rooms.Room
rows: ["12303111", "11323231", "11201210", "02113002", "33101030", "21233320"] # a text map
bumps: true # a move into a wall is offered, and leaves the agent where it is
n_symbols: 4 # for cells typed as .
n_rooms: 1 # rooms for a model of one world to learn, each with its own draw of those cells
