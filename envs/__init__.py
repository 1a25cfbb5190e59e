"""Worlds, and the batches of walks that they make."""
