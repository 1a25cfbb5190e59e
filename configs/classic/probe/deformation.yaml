# Place fields in a stretched box, and beside a new barrier.
deformation:
  _target_: classic.probes.circuits.deformation.Deformation
  layer: p
  stretch: 1.5
