# metrics.csv in the run folder. Needs no network and no account.
wandb: null
