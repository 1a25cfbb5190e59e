"""Probes that serve several families, or an animal."""
