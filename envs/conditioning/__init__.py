"""Conditioning protocols as worlds."""
