"""Probes that only the TEM family needs."""
