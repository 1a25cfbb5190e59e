"""From settings on the command line to a checked config, and to the objects that it names."""
