"""The CPU kernels' shared parts, and path integration."""
