# Local against global maps, where two parts of a world look the same.
rooms:
  _target_: cogmaps.evaluation.probes.rooms.LookAlikes
  length: 6000
  n_shuffles: 50
