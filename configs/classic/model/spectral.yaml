# @package _global_
# Eigenvectors of a graph's transitions, reweighted to plan, sample and path integrate.
defaults:
  - override /probe: [code_planning, sampling, loops]

model:
  _target_: classic.predictive.spectral.Spectral
  discount: 0.99
  code_size: null # eigenvectors in a node's code; null: all
  tempo: 2.0 # steps of diffusion in one jump
  n_eigenvectors: 48 # in the layer of that name

data: # the exploration, which every update is given again
  batch_size: 250
  chunk_length: 2000

trainer:
  max_steps: 1 # the steps are counted once
  keep_every: null
