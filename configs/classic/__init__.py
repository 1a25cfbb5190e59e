"""Classical baselines: predictive maps, navigation, circuits and memories."""
