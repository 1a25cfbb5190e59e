# @package _global_
# Goal cells learn in one visit, and a single one fails beyond a field's width.
defaults:
  - override /model: goal_cells
  - override /world: water_maze

experiment:
  name: watermaze_goal_cells
  finding: After one visit, a Hebbian goal cell leads straight to the platform from within a field's width, and gives no direction beyond it. Directional goal cells with large subicular fields lead there from anywhere.
  source: Burgess, Recce and O'Keefe (1994), A model of hippocampal function

expect:
  directional/fixed/one_visit_directness: {min: 0.9}
  directional/fixed/far_directness: {min: 0.9}
  hebbian/fixed/near_directness: {min: 0.8}
  hebbian/fixed/far_alignment: {max: 0.1}
  hebbian/fixed/far_directness: {max: 0.6}
  no_subiculum/fixed/far_directness: {}
  directional/fixed/first_latency: {}
  directional/fixed/one_visit_latency: {}
  hebbian/fixed/one_visit_latency: {}
