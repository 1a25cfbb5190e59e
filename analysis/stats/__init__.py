"""Null distributions and confidence intervals."""
