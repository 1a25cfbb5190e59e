# The error of decoded vectors to the goal, and shortcuts over new ground.
vectors:
  _target_: classic.probes.navigation.vectors.Vectors
  n_points: 100
  beyond: 3 # times the largest grid scale, for a vector to count as far
