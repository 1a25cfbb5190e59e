# @package _global_
# Whether conditioning spreads to a cue that came with the conditioned one.
defaults:
  - override /model: cortico_hippocampal
  - override /world: preconditioning

experiment:
  name: sensory_preconditioning
  finding: The response to a light that had come with the tone is reported, intact and lesioned. The Rescorla-Wagner rule cannot show the effect.
  source: The protocol of Brogden (1939)

expect:
  rescorla_wagner/sensory_preconditioning/verdict: {max: 0}
  intact/sensory_preconditioning/verdict: {}
  intact/sensory_preconditioning/d: {}
  intact/sensory_preconditioning/higher: {}
  intact/sensory_preconditioning/lower: {}
  lesion/sensory_preconditioning/verdict: {}
  lesion/sensory_preconditioning/d: {}
  lesion/sensory_preconditioning/higher: {}
  lesion/sensory_preconditioning/lower: {}
