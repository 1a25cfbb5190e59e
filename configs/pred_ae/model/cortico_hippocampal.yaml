# @package _global_
# The cortico-hippocampal model of conditioning, intact and lesioned.
defaults:
  - override /probe: [learning]

# Every size and rate is ours, but for the dentate's 500 cells and 100 afferents. A spread is the
# half-width of the first weights, and a gain the size of the recoding that the cerebellum adopts.
model:
  _target_: pred_ae.model.CorticoHippocampal
  conditions: [intact, lesion, selective_lesion, rescorla_wagner] # a number is a dose
  context:
    n_units: 5
    spread: 0.2 # of the context's and the bias's weights, as a share of a cue's
  hippocampus:
    n_units: 14
    spread: 0.05
    output_spread: 0.35
    rate: 0.016
    decay: 3.5 # of an active input's weights, in proportion to the rate
    outcome_weight: 8.0 # of predicting an outcome, against 1 for reconstructing an input
    gain: 3.0
  cerebellum:
    n_units: 60
    spread: 0.38
    rate: 0.1
    adoption_rate: 0.0055
    mean_rate: 0.05 # at which the mean that is taken from a teaching code follows it
  entorhinal:
    n_patches: 10
    patch_size: 10
    connectivity: 1.0
    rate: 1e-4
    gain: 0.16
  dentate:
    n_patches: 10
    patch_size: 50
    connectivity: 0.2
    rate: 1e-4
    gain: 0.16
  acetylcholine: # it multiplies the hippocampal rate, and is 1 when intact
    regulation: fixed # or error
    usual_error: 0.3 # at which a regulated level equals the fixed one
    septal_lesion: 0.01
    anticholinergic: 0.1
    agonist: 4.0
  rescorla_wagner_rate: 0.1

data:
  batch_size: 200 # subjects in each group

trainer:
  max_steps: 100 # an update is a hundredth of the protocol
  log_every: 1
  keep_every: null
