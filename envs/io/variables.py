"""The named variables of a user's file, whether it holds a table or arrays."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envs.io.text import UnreadableError

MISSING = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "null", "NULL", "None")
# "Time (s)", "x [cm]" and "time_ms" name a variable and its unit.
WITH_UNIT = re.compile(
    r"(.+?)(?:\s*[(\[](.*)[)\]]|[_ ](s|sec|ms|us|cm|mm|m|px|deg|degrees|rad|radians))"
)

Numbers = NDArray[np.floating[Any]]


class Variables(ABC):
    names: Sequence[str]
    stray_lines: Sequence[int] = ()  # comments, totals and the like, which were skipped

    def find(self, name: str) -> str | None:
        """The file's own spelling of `name`."""
        exact = [own for own in self.names if own == name]
        found = exact or [own for own in self.names if is_called(own, name)]
        if len(found) > 1:
            raise UnreadableError(f"both {found[0]!r} and {found[1]!r} could be {name}. Keep one")
        return found[0] if found else None

    def need(self, name: str, setting: str, otherwise: str = "") -> str:
        if own := self.find(name):
            return own
        raise UnreadableError(
            f"it has no {name!r} among {listing(self.names)}. "
            f"Name it with {setting}=NAME{otherwise}"
        )

    def unit_of(self, own: str) -> str | None:
        match = WITH_UNIT.fullmatch(own.strip().lower())
        return (match[2] or match[3]) if match else None

    def where(self, row: int) -> str:
        return f"entry {row + 1}"

    @abstractmethod
    def numbers(self, own: str) -> Numbers:
        """NaN where a value is missing."""

    @abstractmethod
    def labels(self, own: str) -> np.ndarray:
        """As text, which is empty where a value is missing."""


def is_called(own: str, name: str) -> bool:
    own, name = own.strip().lower(), name.lower()
    match = WITH_UNIT.fullmatch(own)
    return name in (text.replace(" ", "_") for text in (own, match[1] if match else own))


def listing(names: Sequence[str]) -> str:
    return ", ".join(names[:30])[:400]


def as_label(value: object, missing: Collection[str] = MISSING, exact: bool = False) -> str:
    """007 is not 7, but 7.0 is: a column of whole numbers is often saved as floats."""
    text = unicodedata.normalize("NFC", str(value).strip())
    if text in missing:
        return ""
    return text if exact else re.sub(r"^(-?\d+)\.0*$", r"\1", text)
