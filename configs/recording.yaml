defaults:
  - _self_
  - recording: default
  - probe: [cells, remapping, population]

seed: 0 # of the shuffles
