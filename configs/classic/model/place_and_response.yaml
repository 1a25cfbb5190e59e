# @package _global_
# A fast learner of places beside a slow learner of turns, intact and lesioned.
defaults:
  - override /probe: [choices]

model:
  _target_: classic.navigation.place_and_response.PlaceAndResponse
  discount: 0.9 # a step
  sharpness: 6.0 # of the softmax over the open ways
  place_rate: 0.5
  response_rate: 0.03

data:
  batch_size: 200 # agents in each group

trainer:
  max_steps: 64 # trials
  log_every: 1
  keep_every: null
