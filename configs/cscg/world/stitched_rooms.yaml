# Two rooms that share a corner, walked separately in training. One has a decoy of that corner.
_target_: envs.graphs.rooms.StitchedRooms
n_symbols: 15
