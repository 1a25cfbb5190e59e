# Learning curves, trials to criterion and effect sizes of a conditioning protocol.
learning:
  _target_: pred_ae.probes.learning.Learning
  tolerance: 0.2 # how near every response must be to its outcome,
  in_a_row: 5 # at this many tests
