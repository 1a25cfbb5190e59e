# A plus maze in which a place and a turn lead to the same food (Packard and McGaugh 1996).
_target_: envs.navigation.plus_maze.PlusMaze
arm: 3 # steps from the centre to an end
