# @package _global_
# The episodic-memory RNN, which tracks position and looks up what it stored there.
defaults:
  - slots_for_navigation
  - _self_

model:
  _target_: slot_wm.networks.EpisodicMemory
  n_units: 32

data:
  first_chunk_length: 10 # not in the paper
  growth_steps: 1000
