"""Continuous arenas, and paths through them."""
