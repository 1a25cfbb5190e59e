"""Worlds, probes and sweeps that several families share."""
