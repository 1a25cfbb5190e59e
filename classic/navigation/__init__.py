"""Agents that find a goal with place cells, head-direction cells or grid cells."""
