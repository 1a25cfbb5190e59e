"""Hand-wired and local-rule circuits for heading, place and grids."""
