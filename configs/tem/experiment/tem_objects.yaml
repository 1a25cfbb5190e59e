# @package _global_
# An agent that approaches objects grows object-vector and landmark cells.
defaults:
  - override /model: tem_for_rooms
  - override /world: objects

experiment:
  name: tem_objects
  finding: Trained on an agent that approaches objects, the modular Hebbian TEM has object-vector cells in g that follow objects into new worlds, and landmark cells in p.
  source: Whittington et al. (2020), The Tolman-Eichenbaum Machine

expect:
  g/object_vector_share: {min: 0.06}
  p/landmark_share: {min: 0.03}
  shuffled/g/object_vector_share: {max: 0.02}
  shuffled/p/landmark_share: {max: 0.02}
  untrained/g/object_vector_share: {max: 0.02}
  untrained/p/landmark_share: {max: 0.02}
