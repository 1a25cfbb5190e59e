"""The Tolman-Eichenbaum Machine family."""
