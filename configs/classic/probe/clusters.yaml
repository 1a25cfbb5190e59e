# Whether an SR groups a graph's nodes by community.
clusters:
  _target_: classic.probes.predictive.structure.Clusters
