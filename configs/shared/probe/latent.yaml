# Splitter, lap, evidence or time cells, and cells that code the place alone.
latent:
  _target_: cogmaps.evaluation.probes.latent.LatentCells
  n_worlds: 4
  length: 4000
  same_past: 3 # steps that two visits must share before they are compared
  n_shuffles: 200
