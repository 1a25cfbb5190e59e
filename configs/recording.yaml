defaults:
  - _self_
  - recording: default
  - probe: [cells, remapping, population]

seed: 0 # of the shuffles
figures:
  format: png # of the files in figures/; pdf and svg are vector graphics with editable text
