# @package _global_
# A multi-chart attractor tracks position, and remaps globally between charts.
defaults:
  - override /model: charts
  - override /world: box

experiment:
  name: place_attractor
  finding: One population holds two charts. A bump in the first tracks position from self-motion, and place fields there say nothing of those in the second.
  source: Samsonovich and McNaughton (1997), Path integration and cognitive mapping in a continuous attractor neural network model

expect:
  relative_error: {max: 0.2}
  p/place_fraction: {min: 0.5}
  p/remapping_map_correlation: {max: 0.1}
  untrained/relative_error: {min: 0.8}
  untrained/p/place_fraction: {max: 0.05}
  p/median_stability: {min: 0.8}
  position_error: {}
  late_position_error: {}
