# @package _global_
# Competitive learning gives place fields, which are directional only on a track.
defaults:
  - override /model: sharp
  - override /world: box_bouncing

experiment:
  name: competitive_place_cells
  finding: Competitive learning on the distances and bearings of landmarks gives place cells. Their firing depends on heading at first. Learning in the open removes that, and learning on a track does not.
  source: Sharp (1991), Computer simulation of hippocampal place cells

expect:
  p/place_fraction: {min: 0.6}
  p/open_directionality: {max: 0.25}
  p/track_directionality: {min: 0.7}
  untrained/p/open_directionality: {min: 0.5}
  open_trained/p/track_directionality: {max: 0.25}
  untrained/p/track_directionality: {}
  untrained/p/place_fraction: {}
