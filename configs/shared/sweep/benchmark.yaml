# @package _global_
# Six models on three worlds: accuracy against steps of experience in a new world.
hydra:
  sweeper:
    params:
      model: tem,tem_t,cscg,slots_for_navigation,lstm,pred_ae
      world: square_small,family_tree_small,alternation
      probe: new_world
      seed: 0
