"""Hand-wired and local-rule models: predictive maps, navigation, circuits and memories."""
