# Position error with the grid units, the band units, or as many random ones silenced.
lesions:
  _target_: cogmaps.evaluation.probes.lesions.Lesions
  layer: g
  n_walks: 300
  n_random: 10 # draws of the random units
