# @package _global_
# Codes of redundant cues merge, and those of predictive cues part.
defaults:
  - override /model: cortico_hippocampal_stages
  - override /world: regularities

experiment:
  name: compression
  finding: Hippocampal codes of cues that come together move together, given our weight decay, and those of cues with different outcomes move apart. The dentate network lowers the overlap of its input.
  source: Gluck, Myers and Meeter (2005), Cortico-hippocampal interaction and adaptive stimulus representation

expect:
  intact/compression/verdict: {min: 1}
  intact/compression_when_apart/verdict: {max: 0}
  intact/differentiation/verdict: {min: 1}
  intact/differentiation_by_outcome/verdict: {min: 1}
  dentate_spared/separation/verdict: {min: 1}
  intact/compression/higher: {}
  intact/compression/lower: {}
  intact/differentiation/higher: {}
  intact/differentiation/lower: {}
  dentate_spared/separation/higher: {}
  dentate_spared/separation/lower: {}
