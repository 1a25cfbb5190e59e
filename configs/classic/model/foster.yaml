# @package _global_
# An actor and a critic on place cells, with and without learned coordinates.
defaults:
  - override /probe: [latencies, search]

model:
  _target_: classic.navigation.actor_critic.Foster
  width: 0.16 # s.d. of a place field (Foster et al. 2000)
  spacing: 0.125 # between the centres of fields
  discount: 0.98 # a step
  critic_rate: 0.05
  actor_rate: 0.5
  coordinate_rate: 0.02
  trace: 0.9 # λ of the coordinates (Foster et al. 2000)
  reliance_rate: 2.0 # of the action that uses them
  tolerance: 0.01 # this near the remembered goal with no platform, it is forgotten

data:
  batch_size: 30 # agents in each group

trainer:
  max_steps: 64 # trials
  log_every: 1
  keep_every: null
