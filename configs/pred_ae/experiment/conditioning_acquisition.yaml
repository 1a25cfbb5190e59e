# @package _global_
# A hippocampal lesion spares simple conditioning.
defaults:
  - override /model: cortico_hippocampal
  - override /world: acquisition

experiment:
  name: conditioning_acquisition
  finding: Subjects learn that a tone predicts a puff, and those without a hippocampal region take no longer. Here they are in fact quicker. Unpaired subjects do not respond.
  source: Gluck, Myers and Meeter (2005), Cortico-hippocampal interaction and adaptive stimulus representation

expect:
  intact/conditioning/verdict: {min: 1}
  lesion/conditioning/verdict: {min: 1}
  lesion/paired/conditioning/trials_over_intact: {max: 1.25}
  intact/paired/conditioning/reached: {min: 0.95}
  lesion/paired/conditioning/reached: {min: 0.95}
  intact/conditioning/lower: {max: 0.2}
  intact/paired/conditioning/trials_to_criterion: {}
  lesion/paired/conditioning/trials_to_criterion: {}
  selective_lesion/paired/conditioning/trials_over_intact: {}
