"""Opening a file by its kind."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from cogmaps.errors import UserError
from cogmaps.recordings.reading.arrays import SUFFIXES, Arrays, load_arrays
from cogmaps.recordings.reading.other_formats import refuse_other_formats
from cogmaps.recordings.settings import PositionSettings
from envs.io.table import Table
from envs.io.text import UnreadableError, read_text

MAX_BYTES = 500_000_000
MAX_UNITS = 5_000


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except UnreadableError as error:
        raise UserError(f"{path}: {error}") from None


def is_nwb(path: Path) -> bool:
    return path.suffix.lower() == ".nwb"


def open_source(
    path: Path, settings: PositionSettings, expected: Sequence[str], labels: Sequence[str] = ()
) -> Table | Arrays:
    """`expected` names find a table's header, and the columns named by `labels` stay text."""
    refuse_other_formats(path)
    if path.suffix.lower() in SUFFIXES:
        return load_arrays(path)
    text = read_text(path, settings.encoding, MAX_BYTES, f"{settings.section}.encoding")
    return Table(text, expected, labels, exact=settings.as_saved)


def check_unit_count(n_units: int) -> None:
    if n_units > MAX_UNITS:
        raise UnreadableError(f"it is over the limit of {MAX_UNITS:,} units. Split it")
