"""The shape of a recording's config. Defaults live in `configs/recording/`."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from cogmaps.settings import Seed, Settings

TimeUnit = Literal["s", "ms", "us"]


class RecordingSettings(Settings):
    positions: str | None
    spikes: str | None
    positions_b: str | None
    spikes_b: str | None
    time: str
    x: str
    y: str | None
    xy: str | None
    x2: str | None
    y2: str | None
    head_direction: str | None
    object_x: str | None
    object_y: str | None
    unit: str
    spike_time: str
    time_unit: TimeUnit | None
    spike_time_unit: TimeUnit | None
    encoding: str
    bounds: tuple[tuple[float, float], tuple[float, float]] | None
    bin_size: PositiveFloat | None
    smoothing: Annotated[float, Field(ge=0, le=50)]
    min_speed: NonNegativeFloat


class RecordingConfig(Settings):
    seed: Seed
    recording: RecordingSettings
    probe: dict[str, dict[str, Any]]
