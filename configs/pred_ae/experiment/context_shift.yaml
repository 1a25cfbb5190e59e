# @package _global_
# Whether a response weakens in another context.
defaults:
  - override /model: cortico_hippocampal
  - override /world: new_context

experiment:
  name: context_shift
  finding: The response to a tone outside the box where it was conditioned is reported, intact and lesioned. Neither box alone gives a response.
  source: The protocol of Penick and Solomon (1991)

expect:
  intact/context_alone/higher: {max: 0.2}
  intact/context_alone/lower: {max: 0.2}
  intact/context_shift/verdict: {}
  intact/context_shift/d: {}
  intact/context_shift/higher: {}
  intact/context_shift/lower: {}
  lesion/context_shift/verdict: {}
  lesion/context_shift/d: {}
  lesion/context_shift/higher: {}
  lesion/context_shift/lower: {}
