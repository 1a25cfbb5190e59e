"""Hydra configs. This file makes the folder a package, so that it is found once installed."""
