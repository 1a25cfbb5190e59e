# From a checkout: wandb sweep examples/wandb_sweep.yaml, then the `wandb agent` line that it prints.
program: train.py
project: cogmaps
method: bayes
run_cap: 20
metric:
  name: zero_shot_accuracy
  goal: maximize
parameters:
  model.beta:
    values: [8, 12, 16, 24]
  optimizer.lr:
    distribution: log_uniform_values
    min: 0.001
    max: 0.01
command:
  - ${env}
  - ${interpreter}
  - ${program}
  - logger=wandb
  - ${args_no_hyphens}
