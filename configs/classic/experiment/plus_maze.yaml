# @package _global_
# Place choices come early and response choices late, and each lesion leaves the other.
defaults:
  - override /model: place_and_response
  - override /world: plus_maze

experiment:
  name: plus_maze
  finding: From the opposite arm, agents go to the same place early in training and make the same turn late. Without the striatum they keep to the place, and without the hippocampus to the turn.
  source: Packard and McGaugh (1996), Inactivation of hippocampus or caudate nucleus with lidocaine differentially affects expression of place and response learning

expect:
  intact/early_place: {min: 0.8}
  intact/late_response: {min: 0.8}
  striatal_lesion/late_place: {min: 0.9}
  striatal_lesion/late_response: {max: 0.1}
  hippocampal_lesion/late_response: {min: 0.9}
  hippocampal_lesion/early_place: {max: 0.5}
  intact/early_correct: {}
  hippocampal_lesion/early_correct: {}
