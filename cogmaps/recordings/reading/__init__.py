"""An animal's files as arrays: in seconds and radians, but otherwise as saved."""

from cogmaps.recordings.reading.activity import Activity, read_activity
from cogmaps.recordings.reading.maps import Maps, read_maps
from cogmaps.recordings.reading.positions import Positions, read_positions
from cogmaps.recordings.reading.sources import naming
from cogmaps.recordings.reading.spikes import Spikes, Trains, read_spikes

__all__ = [
    "Activity",
    "Maps",
    "Positions",
    "Spikes",
    "Trains",
    "naming",
    "read_activity",
    "read_maps",
    "read_positions",
    "read_spikes",
]
