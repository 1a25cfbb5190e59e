# The population probe with its test for a ring or a torus, if the extra for that is installed.
topology:
  _target_: cogmaps.evaluation.probes.population.Population
  topology: if_installed
  visits_per_node: 10
  min_length: 2000
  max_length: 20000
