"""Working memory in activity slots."""
