# Completion against the age of a memory.
ages:
  _target_: cogmaps.evaluation.memory.ages.Ages
  n_parts: 20
