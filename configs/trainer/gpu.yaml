# One GPU. With none, the run is refused and does not fall back to the CPU.
defaults:
  - default
  - _self_

accelerator: cuda
