# Two processes on one machine, on GPUs when there are any. For more, set trainer.devices.
defaults:
  - default
  - _self_

devices: 2
