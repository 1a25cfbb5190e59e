"""Probes of memory tasks."""
