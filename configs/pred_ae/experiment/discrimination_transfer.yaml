# @package _global_
# A discrimination survives a change of its irrelevant feature.
defaults:
  - override /model: cortico_hippocampal
  - override /world: transfer

experiment:
  name: discrimination_transfer
  finding: Intact and lesioned subjects learn to tell shapes apart, and in a new colour the lesioned ones respond less strongly to the right one. They still prefer it.
  source: Gluck, Myers and Meeter (2005), Cortico-hippocampal interaction and adaptive stimulus representation

expect:
  intact/transfer/verdict: {min: 1}
  lesion/transfer/impaired: {min: 1}
  lesion/all/discrimination/trials_over_intact: {max: 1.25}
  lesion/discrimination/impaired: {}
  intact/transfer/higher: {}
  intact/transfer/lower: {}
  lesion/transfer/higher: {}
  lesion/transfer/lower: {}
  intact/discrimination/higher: {}
  intact/discrimination/lower: {}
  lesion/discrimination/higher: {}
  lesion/discrimination/lower: {}
