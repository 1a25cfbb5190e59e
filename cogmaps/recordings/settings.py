"""The shape of a recording's config. Defaults live in `configs/recording/`."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat
from typing_extensions import Self

from cogmaps.config.settings import FigureSettings, Seed, Settings
from cogmaps.errors import UserError

TimeUnit = Literal["s", "ms", "us"]
FILES = ("positions", "spikes", "activity", "maps")


class PositionSettings(Settings):
    """How to read a file of positions."""

    section: ClassVar[str] = "world.file"  # where the user gives these
    time: str = "time"
    x: str = "x"
    y: str | None = "y"
    xy: str | None = None
    x2: str | None = None
    y2: str | None = None
    head_direction: str | None = None
    object_x: str | None = None
    object_y: str | None = None
    time_unit: TimeUnit | None = None
    frame_rate: PositiveFloat | None = None
    head_direction_unit: Literal["deg", "rad"] | None = None
    body_part: str | None = None
    body_part_behind: str | None = None
    min_likelihood: Annotated[float, Field(ge=0, le=1)] = 0.6
    encoding: str = "utf-8"
    as_saved: bool = False  # no row is stray, no length is converted, and two axes are taken


class RecordingSettings(PositionSettings):
    section = "recording"
    positions: str | None
    spikes: str | None
    positions_b: str | None
    spikes_b: str | None
    activity: str | None
    activity_b: str | None
    maps: str | None
    maps_b: str | None
    signal: Literal["spikes", "calcium", "rates"] | None
    time_file: str | None
    time_file_b: str | None
    unit: str
    tetrode: str | None
    spike_time: str
    spike_time_unit: TimeUnit | None
    sample_rate: PositiveFloat | None
    activity_variable: str | None
    activity_time: str
    activity_time_unit: TimeUnit | None
    activity_frame_rate: PositiveFloat | None
    activity_time_file: str | None
    activity_time_file_b: str | None
    maps_variable: str | None
    maps_variable_b: str | None
    bounds: tuple[tuple[float, float], tuple[float, float]] | None
    bin_size: PositiveFloat | None
    smoothing: Annotated[float, Field(ge=0, le=50)] | None
    layout: Literal["open", "corridors"] | None
    min_speed: NonNegativeFloat | None

    def each_recording(self) -> list[Self]:
        """The settings of the first recording, and of the second if there is one."""
        given = [key for key in FILES if getattr(self, key)]
        given_b = [key for key in FILES if getattr(self, f"{key}_b")]
        for a, b in (
            ("maps", "positions"),
            ("maps", "spikes"),
            ("maps", "activity"),
            ("spikes", "activity"),
        ):
            if {a, b} <= {*given, *given_b}:
                raise UserError(f"give recording.{a} or recording.{b}, not both")
        needed = ["maps"] if "maps" in given + given_b else ["positions"]
        needed += ["activity"] * ("activity" in given + given_b)
        missing = [key for key in needed if key not in given]
        missing += [f"{key}_b" for key in needed if given_b and key not in given_b]
        if missing:
            raise UserError(f"recording.{missing[0]} is not set. Add recording.{missing[0]}=FILE")
        if self.maps and self.bin_size is None:
            raise UserError("maps need the width of a bin. Add recording.bin_size=N, such as 2.5")
        if self.signal not in (None, "spikes") and not self.activity:
            raise UserError("recording.signal says what recording.activity is. Leave it out")
        return [self, self.second()] if given_b else [self]

    def second(self) -> Self:
        """The settings that read the second recording: each `_b` takes its namesake's place."""
        own = {key.removesuffix("_b"): value for key, value in self if key.endswith("_b")}
        own["maps_variable"] = self.maps_variable_b or self.maps_variable
        return self.model_copy(update=own)


class RecordingConfig(Settings):
    seed: Seed
    recording: RecordingSettings
    probe: dict[str, dict[str, Any]]
    figures: FigureSettings = FigureSettings()
