# Place fields in a stretched box, and beside a new barrier.
deformation:
  _target_: cogmaps.evaluation.circuits.deformation.Deformation
  layer: p
  stretch: 1.5
