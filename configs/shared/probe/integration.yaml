# Position error against time in an arena, beside standing still and the best readout.
integration:
  _target_: cogmaps.evaluation.probes.integration.Integration
  n_walks: 500
  beyond: 5 # the walks are this many trial lengths long
