# Weights & Biases as well: curves, metrics, the cell table and figures.
wandb:
  project: cogmaps
  entity: null
  group: null
  offline: false
