# @package _global_
# The cortico-hippocampal model with too little acetylcholine, and with too much.
defaults:
  - cortico_hippocampal
  - _self_

model:
  conditions: [lesion, septal_lesion, anticholinergic, intact, agonist, 10, 30, 200]
