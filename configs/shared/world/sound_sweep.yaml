# A maze of tones: press to raise the pitch, and let go near the top (Aronov et al. 2017).
defaults:
  - override /probe@_global_.probe: [accuracy, reward, cells]

_target_: envs.graphs.mazes.Sweep
n_tones: 15
n_symbols: 43
