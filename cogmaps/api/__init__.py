"""The Python interface. Its public names are imported from `cogmaps` itself."""
