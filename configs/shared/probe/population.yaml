# Position decoding, representational similarity, dimensionality and, on request, topology.
population:
  _target_: cogmaps.evaluation.probes.population.Population
  topology: false # needs the extra: pip install '.[topology]'
  visits_per_node: 30
  min_length: 2000
  max_length: 20000
