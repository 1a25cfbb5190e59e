# How much cells depend on heading, in the open and after training on a track.
direction:
  _target_: classic.probes.circuits.direction.Direction
