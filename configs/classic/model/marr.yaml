# @package _global_
# Entorhinal cortex, dentate gyrus, CA3 and CA1, with acetylcholine.
defaults:
  - override /probe: [novelty]

model:
  _target_: classic.memory.circuit.HippocampalCircuit
  n_dentate: 4000
  n_ca3: 600
  entorhinal_activity: 0.1 # the share of cells that fire
  dentate_activity: 0.004
  ca3_activity: 0.03
  threshold: 0.15 # the mismatch at which acetylcholine is half on
  width: 0.02 # of that sigmoid

data:
  batch_size: 10 # subjects, each with its own list
  chunk_length: null

trainer:
  max_steps: 1 # a trial run; the probes store their own lists
  keep_every: null
