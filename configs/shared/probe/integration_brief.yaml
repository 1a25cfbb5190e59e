# The integration probe with fewer and shorter walks, for models whose steps are dear.
integration:
  _target_: cogmaps.evaluation.probes.integration.Integration
  n_walks: 50
  beyond: 2
