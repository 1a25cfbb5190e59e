# Rate maps, scores with their shuffles, and cell types. A model takes one long walk.
cells:
  _target_: cogmaps.evaluation.probes.cells.Cells
  grid_method: grown_ring # or fixed_rings
  n_shuffles: null # null: 200 for spikes and calcium; 50 for a model, falling to 20 in large worlds
  visits_per_node: 30
  min_length: 2000
  max_length: 20000 # wins over min_length
