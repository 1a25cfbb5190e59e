# Recall of like patterns, their overlap in each layer, and the signal of mismatch.
novelty:
  _target_: cogmaps.evaluation.memory.novelty.Novelty
