# @package _global_
# Burak and Fiete's grid attractor, on a small periodic sheet.
defaults:
  - override /probe: [integration_brief, cells, topology, real_path]

model:
  _target_: classic.circuits.sheet.GridAttractor
  blocks: 1 # of 30 x 26 cells, along each side; each holds four bumps
  gain: 3.0 # the weights' largest eigenvalue; below 3, the flow is less linear in speed
  alpha: 0.05 # drive for each metre a second; it sets the grid's spacing
  n_units: 64 # cells that are recorded
  tau: 0.01 # seconds (Burak and Fiete 2009)
  dt: 0.00084 # seconds; a step that would be unstable is refused

data:
  batch_size: 16
  chunk_length: 250 # steps from one cue to the next

trainer:
  max_steps: 1 # it is wired once
  keep_every: null
