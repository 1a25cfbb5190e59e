# @package _global_
# Whether a cue that adds no news is conditioned.
defaults:
  - override /model: cortico_hippocampal
  - override /world: compound

experiment:
  name: blocking
  finding: Blocking is reported, intact and lesioned. The Rescorla-Wagner rule, which was made to explain it, shows it.
  source: The protocol of Kamin (1969)

expect:
  rescorla_wagner/blocking/verdict: {min: 1}
  rescorla_wagner/blocking/lower: {max: 0.2}
  intact/blocking/verdict: {}
  intact/blocking/d: {}
  intact/blocking/higher: {}
  intact/blocking/lower: {}
  lesion/blocking/verdict: {}
  lesion/blocking/d: {}
  lesion/blocking/higher: {}
  lesion/blocking/lower: {}
