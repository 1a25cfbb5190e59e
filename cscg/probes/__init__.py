"""Probes of a learned graph of states."""
