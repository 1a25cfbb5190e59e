# How far an SR's fields on a track lie behind their own nodes.
skew:
  _target_: classic.probes.predictive.structure.Skew
