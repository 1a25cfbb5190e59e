"""A table of feature vectors, such as image embeddings, to be seen in place of bare symbols."""

import csv
import io
from itertools import dropwhile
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
MIN_COUNT = 4  # 0, 1, 2 may well be data
AMBIGUOUS = "its first {}. Remove it, or save the vectors as .npy"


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
    """The first row may be a header, the first column may count the rows, and any may name them."""
    lines = read_text(file, "utf-8", MAX_BYTES, setting=None).splitlines()
    lines = list(filter(str.strip, dropwhile(lambda line: line.startswith("# "), lines)))
    separator = next((mark for mark in "\t;," if lines and mark in lines[-1]), r"\s+")
    try:
        text = io.StringIO("\n".join(lines))
        cells = pd.read_csv(text, sep=separator, header=None, dtype=str, skipinitialspace=True)
    except (ValueError, csv.Error):
        raise UnreadableError("it is no table. Give every line as many columns") from None
    cells = cells.dropna(how="all").dropna(how="all", axis=1)
    if any(column.str.fullmatch(r"-?\d+,\d+").any() for _, column in cells.items()):
        raise UnreadableError("its numbers have commas. Write them with points, as in 0.25")
    numbers = cells.apply(pd.to_numeric, errors="coerce")
    if numbers.size and _is_header(numbers.iloc[0], numbers):
        numbers = numbers.iloc[1:]
    numbers = numbers.dropna(how="all", axis=1)
    if numbers.shape[1] > 1 and _is_index(numbers.iloc[:, 0], numbers):
        numbers = numbers.iloc[:, 1:]
    for row, column in np.argwhere(numbers.isna().to_numpy())[:1]:
        row, column = numbers.index[row], numbers.columns[column]
        found = cells.fillna("").loc[row, column]
        raise UnreadableError(
            f"row {row + 1}, column {column + 1} holds {found!r}. Write a number, as in 0.25"
        )
    return np.asarray(numbers, float)


def _counts(values: pd.Series) -> bool:
    return len(values) > 1 and values.iloc[0] in (0, 1) and bool((values.diff()[1:] == 1).all())


def _has_fractions(numbers: pd.DataFrame | pd.Series) -> bool:
    return bool((numbers % 1 > 0).to_numpy().any())


def _is_header(row: pd.Series, table: pd.DataFrame) -> bool:
    if _counts(row) and (len(row) < MIN_COUNT or not _has_fractions(table)):
        raise UnreadableError(AMBIGUOUS.format("row could be a header or a vector"))
    has_corner = pd.isna(row.iloc[0]) and _counts(row.iloc[1:])
    return _counts(row) or has_corner or bool(row.isna().all() and table.notna().to_numpy().any())


def _is_index(column: pd.Series, table: pd.DataFrame) -> bool:
    is_count = _counts(column) and len(column) >= MIN_COUNT and _has_fractions(table)
    could_be_ids = column.notna().all() and column.is_unique and not _has_fractions(column)
    if not is_count and could_be_ids and (_counts(column) or _has_fractions(table)):
        raise UnreadableError(AMBIGUOUS.format("column could number the rows or be a feature"))
    return is_count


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
