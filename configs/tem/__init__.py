"""The Tolman-Eichenbaum Machine and its relatives."""
