# @package _global_
# An actor-critic learns a fixed platform, and a moved one only with coordinates.
defaults:
  - override /model: foster
  - override /world: water_maze_daily

experiment:
  name: watermaze_actor_critic
  finding: An actor-critic's latency falls for a fixed platform. Only with learned coordinates does it swim directly to a moved platform after one visit.
  source: Foster, Morris and Dayan (2000), A model of hippocampally dependent navigation, using the temporal difference learning rule

expect:
  actor_critic/fixed/latency_ratio: {max: 0.25}
  coordinates/fixed/latency_ratio: {max: 0.25}
  coordinates/daily/one_visit_directness: {min: 0.7}
  actor_critic/daily/one_visit_directness: {max: 0.3}
  coordinates/daily/one_visit_latency: {}
  actor_critic/daily/one_visit_latency: {}
  actor_critic/fixed/probe_time_near: {}
