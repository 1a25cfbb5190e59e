"""A table of feature vectors, such as image embeddings, to be seen in place of bare symbols."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from envs.errors import WorldError
from envs.graph import MAX_SYMBOLS
from envs.io.table import Table, is_row_count
from envs.io.table_layout import NUMBER
from envs.io.text import UnreadableError, check_file, read_text

Vectors = NDArray[np.float64]  # (symbol, feature)
MAX_BYTES = 100_000_000
TEXT = (".csv", ".tsv", ".txt")
MIN_COUNT = 4  # 0, 1, 2 may well be data
AS_ARRAY = "Remove it, or save the vectors as .npy"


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
    """The first column may count the rows, and any may name them."""
    table = Table(read_text(file, "utf-8", MAX_BYTES, setting=None))
    if table.stray_lines:
        line = table.stray_lines[0]
        raise UnreadableError(f"line {line} looks like a comment or a total. {AS_ARRAY}")
    table.drop_empty_rows()
    columns = [i for i in range(len(table.header)) if _has_numbers(table.cells[i])]
    table.rename([f"column {i + 1}" for i in range(len(table.header))])
    vectors = np.array([table.numbers(table.names[i]) for i in columns], float).T
    if len(columns) > 1 and _is_index(vectors[:, 0], vectors):
        vectors, columns = vectors[:, 1:], columns[1:]
    for row, k in np.argwhere(np.isnan(vectors))[:1]:
        raise UnreadableError(f"{table.where(row)} has no {table.names[columns[k]]}. Fill it in")
    return vectors


def _has_numbers(cells: pd.Series) -> bool:
    is_numeric = pd.api.types.is_numeric_dtype(cells)
    return any(is_numeric or NUMBER.fullmatch(str(cell).strip()) for cell in cells.dropna())


def _is_index(column: Vectors, vectors: Vectors) -> bool:
    counts, has_fractions = is_row_count(column), any(np.modf(vectors)[0].ravel() != 0)
    is_count = counts and len(column) >= MIN_COUNT and has_fractions
    could_be_ids = len(set(column)) == len(column) and not np.modf(column)[0].any()
    if not is_count and could_be_ids and (counts or has_fractions):
        raise UnreadableError(f"its first column could number the rows or be a feature. {AS_ARRAY}")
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
