# In an arena: predicting the floor on returning to a spot, beside an agent that knows its position.
floor:
  _target_: tem.probes.floor.FloorAccuracy
  n_walks: 25
  length: 500
