# @package _global_
# How large a loop can 32 units solve? Working against episodic memory, with one recipe.
defaults:
  - override /experiment: slots_episodic
  - override /probe: [task]

scatter: [world.size, accuracy]

hydra:
  sweeper:
    params:
      model._target_: slot_wm.networks.WorkingMemory,slot_wm.networks.EpisodicMemory
      world.size: 4,8,12,16
      seed: 0,1,2
