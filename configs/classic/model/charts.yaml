# @package _global_
# A place attractor that holds several charts in one population.
defaults:
  - override /probe: [integration_brief, cells, remapping_brief]

model:
  _target_: classic.circuits.charts.PlaceAttractor
  side: 64 # cells along the sheet
  n_charts: 2
  width: 0.12 # s.d. of the weights, in the arena's unit
  n_units: 64 # cells that are recorded
  tau: 0.01 # seconds
  dt: 0.007 # seconds; a step that would be unstable is refused

data:
  batch_size: 8
  chunk_length: 100 # steps from one cue to the next

trainer:
  max_steps: 1 # it is wired once
  keep_every: null
