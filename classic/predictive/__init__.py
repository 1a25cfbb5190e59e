"""Maps of where a walk on a graph will go."""
