"""A table of feature vectors, such as image embeddings, to be seen in place of bare symbols."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from envs.errors import WorldError
from envs.graph import MAX_SYMBOLS
from envs.text import UnreadableError, check_file, read_text

Vectors = NDArray[np.float64]  # (symbol, feature)
MAX_BYTES = 100_000_000
TEXT = (".csv", ".tsv", ".txt")


def read_vectors(path: str | None) -> Vectors | None:
    """A row for each thing that can be seen, from a NumPy array or a table of numbers."""
    if path is None:
        return None
    file = Path(path)
    try:
        check_file(file, MAX_BYTES)
        if file.suffix.lower() not in (".npy", *TEXT):
            raise UnreadableError("vectors are read from .npy and .csv files. Save it as one")
        return _checked(_table(file) if file.suffix.lower() in TEXT else _array(file))
    except UnreadableError as error:
        raise WorldError(f"world.vectors={path}: {error}") from None


def describe_sights(n_symbols: int, vectors: Vectors | None) -> str:
    kind = "symbols" if vectors is None else f"vectors of {vectors.shape[1]} features"
    return f"{n_symbols} {kind}"


def _array(file: Path) -> Vectors:
    try:
        array = np.lib.format.open_memmap(file, "r")
        return np.array(array).astype(float, casting="same_kind")
    except (ValueError, TypeError, OverflowError):
        raise UnreadableError("it is no array of numbers. Save one with numpy.save") from None


def _table(file: Path) -> Vectors:
    """The first row may be a header, and the first column may name or count the rows."""
    text = read_text(file, "utf-8", MAX_BYTES, setting=None).strip("\r\n")
    top = text.partition("\n")[0]
    separator = next((mark for mark in "\t;," if mark in top), r"\s+")
    try:
        cells = pd.read_csv(
            io.StringIO(text), sep=separator, header=None, dtype=str, skipinitialspace=True
        )
    except (ValueError, csv.Error):
        raise UnreadableError("it is no table. Give every line as many columns") from None
    cells = cells.dropna(how="all").dropna(how="all", axis=1)
    numbers = cells.apply(pd.to_numeric, errors="coerce")

    def labels(values: pd.Series) -> bool:
        counts = len(values) > 1 and values.iloc[0] in (0, 1) and (values.diff()[1:] == 1).all()
        if counts and not (numbers % 1 > 0).any(axis=None):
            raise UnreadableError(
                "its first row or column counts upward, and among whole numbers that cannot be "
                "told from a vector. Save it as .npy"
            )
        return bool(values.isna().all() or counts)

    if numbers.size and labels(numbers.iloc[0, 1:]) and numbers.iloc[1:, 1:].notna().any(axis=None):
        numbers = numbers.iloc[1:]
    if numbers.shape[1] > 1 and labels(numbers.iloc[:, 0]):
        numbers = numbers.iloc[:, 1:]
    for row, column in np.argwhere(numbers.isna().to_numpy())[:1]:
        row, column = numbers.index[row], numbers.columns[column]
        found = cells.fillna("").loc[row, column]
        raise UnreadableError(
            f"row {row + 1}, column {column + 1} holds {found!r}. Write a number, as in 0.25"
        )
    return numbers.to_numpy(float)


def _checked(vectors: Vectors) -> Vectors:
    if vectors.ndim != 2 or not vectors.size or not 2 <= len(vectors) <= MAX_SYMBOLS:
        raise UnreadableError(
            f"its shape is {vectors.shape}. Give 2 to {MAX_SYMBOLS:,} rows, with a vector in each"
        )
    if len(bad := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise UnreadableError(f"vector {bad[0] + 1} is not finite. Mend it, or leave it out")
    first: dict[bytes, int] = {}
    for k, vector in enumerate(vectors + 0.0, 1):  # -0.0 is 0.0
        if (twin := first.setdefault(vector.tobytes(), k)) != k:
            raise UnreadableError(
                f"vectors {twin} and {k} are the same, so no model could tell them apart. Keep one"
            )
    return vectors
