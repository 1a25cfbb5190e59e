"""Graph worlds beyond the regular lattices, and walks on graphs."""
