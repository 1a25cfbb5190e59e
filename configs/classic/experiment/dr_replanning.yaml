# @package _global_
# The default representation replans at once, and a habit's SR does not.
defaults:
  - override /model: default_representation
  - override /world: four_rooms

experiment:
  name: dr_replanning
  finding: The default representation gives near-optimal paths to a moved goal, and round a new barrier after a low-rank update. An SR learned by TD on the way to the old goal does neither, though that policy's exact SR still finds a moved goal.
  source: Piray and Daw (2021), Linear reinforcement learning in planning, grid fields, and cognitive control

expect:
  new_goal/efficiency: {min: 0.95}
  barrier/efficiency: {min: 0.95}
  update_rank: {max: 16}
  habit/old_goal/efficiency: {min: 0.95}
  habit/new_goal/efficiency: {max: 0.8}
  habit/barrier/efficiency: {max: 0.8}
  stale/barrier/efficiency: {max: 0.8}
  exact_habit/new_goal/efficiency: {}
