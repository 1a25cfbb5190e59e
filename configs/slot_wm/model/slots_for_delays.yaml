# @package _global_
# The working-memory RNN for laps of items and delays, narrower than the published 512.
defaults:
  - slots
  - _self_

model:
  orthogonal: true # not in the paper for these tasks
  rate_penalty: 2e-5

data:
  first_chunk_length: 30 # not in the paper
  growth_steps: 4000

optimizer:
  decay_start: 3500
  decay_steps: 1500

trainer:
  max_steps: 5000
  keep_every: 500
