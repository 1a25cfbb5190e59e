# @package _global_
# A ring attractor of head-direction cells.
defaults:
  - override /probe: [heading, cells]

model:
  _target_: classic.circuits.ring.RingAttractor
  n_units: 64
  excitation: 8.0
  inhibition: 8.0
  cue: 5.0 # the strength of a landmark's input, against 1 for the uniform one
  noise: 0.02 # s.d. of each cell's input, over a time τ
  tau: 0.01 # seconds
  dt: 0.001 # seconds; a step that would be unstable is refused

data:
  batch_size: 16
  chunk_length: 250 # steps from one cue to the next

trainer:
  max_steps: 1 # it is wired once
  keep_every: null
