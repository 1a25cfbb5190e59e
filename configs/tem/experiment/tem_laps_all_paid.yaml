# @package _global_
# With a reward on every lap, TEM has no lap cells.
defaults:
  - override /model: tem_for_mazes
  - override /world: laps_all_paid

experiment:
  name: tem_laps_all_paid
  finding: With a reward on every lap, the modular Hebbian TEM has place cells and no lap cells.
  source: Sun et al. (2020), Hippocampal neurons represent events as transferable units of experience

expect:
  p/lap_share: {max: 0.002}
  g/lap_share: {max: 0.002}
  p/place_only_share: {min: 0.01}
  reward_share_of_ideal: {min: 0.9}
