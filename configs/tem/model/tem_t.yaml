# @package _global_
# TEM-t: modular path integration and an attention memory, trained to predict the next symbol.
model:
  _target_: tem.transformer.TEMt
  n_modules: 6 # one periodic module alone confuses distant nodes
  module_size: 24
  signed: false # true: no ReLU, so units may be negative
  beta: 10.0 # sharpness of a module's attention. It is fixed and low, so g must tell neighbours apart
  read_gain: 3.0 # the attention of all modules together, which predicts, is this many times as sharp
  first_module_weight: 1.0 # its share of a key, against 1 for each other module
  match_threshold: 0.9 # no write when a memory of this symbol has a key this close; above 1, always write
  p_units: 128 # how many of the first memories are shown as layer p; memory itself has no limit
  objective: modules # each predicts by itself; joint: all together; revisits: that, at known nodes only
  timescales: [6.0, 1000.0, 1000.0] # steps over which a module forgets, in the loss; taken in turn
  novelty: 1.0 # the weight of being somewhere new, where a perfect match with a memory weighs 1
  spread_weight: 0.2 # rewards activity that is spread over a module's units
  noise: 0.02 # in g, during training
  equal_step_weight: 0.0 # conformal isometry; it reads true displacements, in a plane with equal moves
  equal_step_lags: [1, 3] # steps over which it compares; with [1] alone some seeds grow square lattices
  landmarks: false # the symbol corrects g
  landmark_beta: 4.0
  landmark_gain: null # null: a learned gate
  vector_precision: 16.0 # with world.vectors: how near two must be to predict each other
  substeps: 3 # in an arena: the parts in which a move is integrated

data:
  batch_size: 16
  chunk_length: 64
  first_chunk_length: 4 # from longer first walks, g collapses on small rings and tori
  growth_steps: 2200

optimizer:
  lr: 5e-3
  weight_decay: 0.6 # keeps a lattice from freezing while it is still sheared
  decay_start: 1550
  decay_steps: 850
  final_fraction: 0.03

trainer:
  max_steps: 2400
