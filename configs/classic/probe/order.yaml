# Recency and contiguity in free recall.
order:
  _target_: classic.probes.memory.order.Order
