# Grid cells on a real rat's path, cut into trials and uncut. Needs pip install '.[rat]'.
real_path:
  _target_: cogmaps.evaluation.probes.real_path.RealPath
