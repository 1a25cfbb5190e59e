# @package _global_
# A ring's bump forms from noise, tracks turning and is reset by a cue.
defaults:
  - override /model: ring
  - override /world: box

experiment:
  name: ring_attractor
  finding: On a ring of head-direction cells a bump forms from noise, anywhere. It tracks the head for five seconds with no cue, and jumps to a cue. With the same weights shuffled it does none of this.
  source: Zhang (1996), Representation of spatial orientation by the intrinsic dynamics of the head-direction cell ensemble

expect:
  bump_strength: {min: 0.7}
  bump_bias: {max: 0.2}
  heading_error: {max: 10}
  reset_error: {max: 5}
  hd/head_direction_fraction: {min: 0.95}
  untrained/bump_strength: {max: 0.3}
  untrained/heading_error: {min: 60}
  no_cue/reset_error: {min: 60}
  untrained/hd/head_direction_fraction: {max: 0.05}
