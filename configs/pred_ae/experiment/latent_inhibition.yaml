# @package _global_
# Hearing a cue alone slows conditioning to it.
defaults:
  - override /model: cortico_hippocampal
  - override /world: pre_exposure

experiment:
  name: latent_inhibition
  finding: Exposure to a cue alone slows later conditioning. A broad lesion abolishes that, and one that spares entorhinal cortex does not. The intact effect needs our weight decay.
  source: Gluck, Myers and Meeter (2005), Cortico-hippocampal interaction and adaptive stimulus representation

expect:
  intact/latent_inhibition/verdict: {min: 1}
  lesion/latent_inhibition/verdict: {max: 0}
  selective_lesion/latent_inhibition/verdict: {min: 1}
  rescorla_wagner/latent_inhibition/verdict: {}
  intact/latent_inhibition/d: {}
  intact/latent_inhibition/higher: {}
  intact/latent_inhibition/lower: {}
  lesion/latent_inhibition/d: {}
  lesion/latent_inhibition/higher: {}
  lesion/latent_inhibition/lower: {}
  selective_lesion/latent_inhibition/d: {}
  selective_lesion/latent_inhibition/higher: {}
  selective_lesion/latent_inhibition/lower: {}
