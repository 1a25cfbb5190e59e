# @package _global_
# On a plain random walk, object-vector and landmark cells are rarer.
defaults:
  - override /model: tem_for_rooms
  - override /world: objects_ignored

experiment:
  name: tem_objects_ignored
  finding: With the same objects and input but a plain random walk, object-vector and landmark cells are rarer than the least that tem_objects claims.
  source: Whittington et al. (2020), The Tolman-Eichenbaum Machine

expect:
  g/object_vector_share: {max: 0.03}
  p/landmark_share: {max: 0.02}
