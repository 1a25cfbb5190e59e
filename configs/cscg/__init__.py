"""Clone-structured cognitive graphs."""
