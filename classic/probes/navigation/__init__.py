"""Probes of agents that choose their own moves."""
