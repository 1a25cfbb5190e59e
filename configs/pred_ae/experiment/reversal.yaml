# @package _global_
# How quickly a discrimination is reversed.
defaults:
  - override /model: cortico_hippocampal
  - override /world: swap

experiment:
  name: reversal
  finding: Trials to reverse a discrimination are reported beside those to learn it, intact and lesioned. Subjects whose cues keep their outcomes do not reverse.
  source: The protocol of Berger and Orr (1983)

expect:
  intact/reversal/lower: {max: 0.2}
  intact/reversal/verdict: {}
  lesion/reversal/verdict: {}
  intact/slower_reversal/verdict: {}
  intact/slower_reversal/d: {}
  intact/slower_reversal/higher: {}
  intact/slower_reversal/lower: {}
  lesion/slower_reversal/verdict: {}
  lesion/slower_reversal/d: {}
  lesion/slower_reversal/higher: {}
  lesion/slower_reversal/lower: {}
  intact/reversed/reversal/reached: {}
  lesion/reversed/reversal/reached: {}
