# Recall of like patterns, their overlap in each layer, and the signal of mismatch.
novelty:
  _target_: classic.probes.memory.novelty.Novelty
