"""Associative memories, and theories of what the hippocampus adds to them."""
