# Completion, stability and familiarity, as a memory fills.
capacity:
  _target_: classic.probes.memory.capacity.Capacity
  light: 0.05 # the first load, in patterns for each unit
