# Whether an SR groups a graph's nodes by community.
clusters:
  _target_: cogmaps.evaluation.maps.structure.Clusters
