"""Probes of predictive maps, and of planning on graphs."""
