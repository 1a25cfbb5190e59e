"""Probes of the classical models."""
