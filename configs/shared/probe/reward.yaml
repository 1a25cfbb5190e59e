# Whether outcomes are foreseen, beside an ideal observer.
reward:
  _target_: cogmaps.evaluation.probes.latent.Reward
  n_walks: 40
  length: 1000
