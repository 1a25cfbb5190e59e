"""One Lightning module and one loop for every model."""
