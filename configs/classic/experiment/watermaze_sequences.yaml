# @package _global_
# Asymmetric recurrent learning shifts the decoded position toward the goal.
defaults:
  - override /model: blum_abbott
  - override /world: water_maze

experiment:
  name: watermaze_sequences
  finding: After learning that depends on the order of firing, the position decoded from place cells is shifted toward the platform, and following the shift finds it. The order alone gives such a shift, and so does the weighting by recency alone.
  source: Blum and Abbott (1996), A model of spatial map formation in the hippocampus of the rat

expect:
  asymmetric/fixed/alignment: {min: 0.6}
  order_alone/fixed/alignment: {min: 0.6}
  order_reversed/fixed/alignment: {max: 0.3}
  asymmetric/fixed/latency_ratio: {max: 0.35}
  order_reversed/fixed/latency_ratio: {min: 0.7}
  symmetric/fixed/alignment: {}
  symmetric/fixed/latency_ratio: {}
