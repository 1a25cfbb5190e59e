# @package _global_
# Learning is quickest at a middling level of acetylcholine.
defaults:
  - override /model: cortico_hippocampal_doses
  - override /world: delay_conditioning

experiment:
  name: cholinergic_dose
  finding: Too little acetylcholine and too much both slow conditioning, and a moderate agonist speeds it. A disrupted hippocampus is worse than none, and than a healthy one, which is itself slower than none.
  source: Gluck, Myers and Meeter (2005), Cortico-hippocampal interaction and adaptive stimulus representation

expect:
  septal_lesion/all/conditioning/slower_than_intact: {min: 1}
  agonist/all/conditioning/slower_than_intact: {max: -1}
  dose_200/all/conditioning/slower_than_intact: {min: 1}
  septal_lesion/all/conditioning/slower_than_lesion: {min: 1}
  anticholinergic/all/conditioning/slower_than_lesion: {min: 1}
  lesion/all/conditioning/trials_over_intact: {max: 1.25}
  lesion/all/conditioning/trials_to_criterion: {}
  septal_lesion/all/conditioning/trials_to_criterion: {}
  anticholinergic/all/conditioning/trials_to_criterion: {}
  intact/all/conditioning/trials_to_criterion: {}
  agonist/all/conditioning/trials_to_criterion: {}
  dose_10/all/conditioning/trials_to_criterion: {}
  dose_30/all/conditioning/trials_to_criterion: {}
  dose_200/all/conditioning/trials_to_criterion: {}
  intact/all/conditioning/slower_than_lesion: {}
