"""Probes of what the classical circuits were built to explain."""
