# Completion against the age of a memory.
ages:
  _target_: classic.probes.memory.ages.Ages
  n_parts: 20
