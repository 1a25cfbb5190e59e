"""Memory tasks in trials, and lists to be remembered."""
