# How maps differ between two fresh worlds, or between two recordings.
remapping:
  _target_: cogmaps.evaluation.probes.remapping.Remapping
  grid_method: grown_ring
  n_shuffles: 200
  visits_per_node: 30
  min_length: 2000
  max_length: 20000
