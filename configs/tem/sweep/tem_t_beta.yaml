# @package _global_
# A grid: TEM-t's sharpness of attention, over three seeds.
hydra:
  sweeper:
    params:
      model.beta: 8,16,32
      seed: 0,1,2
