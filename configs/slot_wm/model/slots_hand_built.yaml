# @package _global_
# A slot network built by hand, which solves recall, N-back, the loop and the torus exactly.
model:
  _target_: slot_wm.hand_built.HandBuilt
  memory: working # or episodic

data:
  chunk_length: null

trainer:
  max_steps: 1 # it has nothing to learn
  keep_every: null
