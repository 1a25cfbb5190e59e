# @package _global_
# A cue that was unrelated to the outcome is conditioned slowly.
defaults:
  - override /model: cortico_hippocampal
  - override /world: uncorrelated

experiment:
  name: learned_irrelevance
  finding: Uncorrelated exposure to a cue and an outcome, beyond the outcome alone, slows later conditioning. A broad lesion abolishes that, and one that spares entorhinal cortex does not. Against no exposure at all, lesioned subjects are slowed too.
  source: Gluck, Myers and Meeter (2005), Cortico-hippocampal interaction and adaptive stimulus representation

expect:
  intact/learned_irrelevance/verdict: {min: 1}
  lesion/learned_irrelevance/verdict: {max: 0}
  selective_lesion/learned_irrelevance/verdict: {min: 1}
  rescorla_wagner/learned_irrelevance/verdict: {}
  intact/learned_irrelevance/d: {}
  intact/learned_irrelevance/higher: {}
  intact/learned_irrelevance/lower: {}
  lesion/learned_irrelevance/d: {}
  lesion/learned_irrelevance/higher: {}
  lesion/learned_irrelevance/lower: {}
  selective_lesion/learned_irrelevance/d: {}
  selective_lesion/learned_irrelevance/higher: {}
  selective_lesion/learned_irrelevance/lower: {}
  intact/any_exposure/verdict: {}
  lesion/any_exposure/verdict: {}
  selective_lesion/any_exposure/verdict: {}
