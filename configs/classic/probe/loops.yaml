# Path integration by the phases of plane waves.
loops:
  _target_: classic.probes.predictive.spectra.Loops
  n_walks: 300
  length: 200
