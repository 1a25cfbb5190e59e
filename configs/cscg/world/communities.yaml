# Three cliques of five nodes in a ring, with eight symbols and no actions.
_target_: envs.graphs.rooms.Communities
cliques: ["12345", "61452", "82357"] # each node's symbol
