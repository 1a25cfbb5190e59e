"""Rate maps, fields, lattices and tuning curves."""
