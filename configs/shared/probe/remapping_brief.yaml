# The remapping probe with shorter sessions, for models whose steps are dear.
remapping:
  _target_: cogmaps.evaluation.probes.remapping.Remapping
  visits_per_node: 10
