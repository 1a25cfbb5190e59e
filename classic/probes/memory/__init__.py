"""Probes of memories for lists of patterns."""
