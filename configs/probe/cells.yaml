# Rate maps, scores and cell types, from one long walk in the largest world.
cells:
  _target_: cogmaps.evaluation.cells.Cells
  visits_per_node: 30
  min_length: 2000
  max_length: 20000 # wins over min_length
