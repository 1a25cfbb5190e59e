# An arena: a 2.2 m box, with the rat of Sorscher et al.
defaults:
  - override /probe@_global_.probe: [integration, cells, population, lesions]

_target_: envs.arenas.world.OpenField
outline: rectangle # or circle, both about the origin; or corners in order, as in [[0,0],[2,0],[0,1]]
size: [2.2, 2.2] # null with corners
walls: [] # each is a list of points; one that ends where it began is a solid pillar
periodic: false
trial_length: null # steps from one start cue to the next in evaluation; null: as in training
bin_size: 0.06875 # of rate maps, which have 32 to 128 bins along the longer side
motion:
  dt: 0.02 # seconds a step
  speed: 1.024 # the mean, rests included
  turning: 1.63 # s.d. of the heading's change over a second, in radians
  wall_zone: 0.03 # this near a wall, it turns to run along it; at 0 it bounces
  rest: 0.0 # share of steps with no movement
  start: null # [x,y]; null: anywhere
floor: # tiles with a symbol each, for a model that sees them
  tile_size: null # null: a twentieth of the longer side
  n_symbols: 45
vectors: null # a .npy or .csv file with a vector in each row, to be seen in place of symbols
