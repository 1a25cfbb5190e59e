# Recency and contiguity in free recall.
order:
  _target_: cogmaps.evaluation.memory.order.Order
