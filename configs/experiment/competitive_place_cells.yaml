# @package _global_
# Competitive learning gives place fields, which are directional only on a track.
defaults:
  - override /model: sharp
  - override /world: box_bouncing

experiment:
  name: competitive_place_cells
  finding: Competitive learning on the distances and bearings of landmarks gives place cells. They ignore heading after learning in the open, and depend on it after learning on a track.
  source: Sharp (1991), Computer simulation of hippocampal place cells

expect:
  p/place_fraction: {min: 0.6}
  p/open_directionality: {max: 0.25}
  p/track_directionality: {min: 0.7}
  untrained/p/open_directionality: {min: 0.5}
  untrained/p/place_fraction: {}
