# Zero-shot, loop-closure and revisit accuracy in new worlds, beside two ideal agents.
accuracy:
  _target_: cogmaps.evaluation.probes.accuracy.Accuracy
  n_walks: 200
  length: 500
  early_steps: 50 # early_zero_shot_accuracy counts only this many steps of each walk
