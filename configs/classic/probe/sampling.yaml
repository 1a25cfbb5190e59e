# Sequences sampled with a diffusive and a super-diffusive spectrum.
sampling:
  _target_: classic.probes.predictive.spectra.Sampling
  stability: 0.5 # of the super-diffusive one; diffusion has 1
  n_walks: 200
  length: 50
