"""Worlds in which the agent chooses its moves."""
