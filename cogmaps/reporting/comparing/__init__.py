"""Runs, sweeps and recordings side by side."""
