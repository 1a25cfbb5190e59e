# @package _global_
# Cues that shared an outcome share what is learned next.
defaults:
  - override /model: cortico_hippocampal
  - override /world: equivalence

experiment:
  name: acquired_equivalence
  finding: A new outcome of one cue spreads to the cue that had shared its old outcome. A lesion impairs that.
  source: Gluck, Myers and Meeter (2005), Cortico-hippocampal interaction and adaptive stimulus representation

expect:
  intact/acquired_equivalence/verdict: {min: 1}
  lesion/acquired_equivalence/impaired: {min: 1}
  rescorla_wagner/acquired_equivalence/verdict: {max: 0}
  lesion/acquired_equivalence/verdict: {}
  intact/acquired_equivalence/d: {}
  intact/acquired_equivalence/higher: {}
  intact/acquired_equivalence/lower: {}
  lesion/acquired_equivalence/d: {}
  lesion/acquired_equivalence/higher: {}
  lesion/acquired_equivalence/lower: {}
