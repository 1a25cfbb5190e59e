"""What some probes ask of a model of arenas."""

from cogmaps.modeling.contract import ArenaModel


class HeadingModel(ArenaModel):
    """Its predictions are (batch, time, xy) population vectors of heading, at most 1 long. A cue
    may come at any step, and one that is all zeros is none."""


class ThetaModel(ArenaModel):
    """`extras["theta"]` is the (batch, time) phase of the rhythm, in radians."""
