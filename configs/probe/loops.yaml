# Path integration by the phases of plane waves.
loops:
  _target_: cogmaps.evaluation.maps.spectra.Loops
  n_walks: 300
  length: 200
