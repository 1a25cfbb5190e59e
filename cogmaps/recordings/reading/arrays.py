"""Named arrays out of a .mat, .npz or .npy file."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import loadmat
from scipy.io.matlab import mat_struct, matfile_version

from analysis.spatial.rate_maps import Floats
from cogmaps.errors import install
from envs.io.text import UnreadableError, check_file
from envs.io.variables import Variables, as_label, listing

SUFFIXES = (".mat", ".npz", ".npy")
MAX_BYTES = 2_000_000_000
LONE = "array"  # the name of an .npy file's only variable


class Arrays(Variables):
    def __init__(self, arrays: Mapping[str, Any], units: Mapping[str, str] | None = None) -> None:
        self.arrays, self.units, self.names = arrays, units or {}, list(arrays)

    def unit_of(self, own: str) -> str | None:
        return self.units.get(own) or super().unit_of(own)

    def numbers(self, own: str) -> Floats:
        return np.atleast_1d(np.squeeze(self.as_saved(own)))

    def as_saved(self, own: str) -> Floats:
        """With its axes of length one. The cells of a cell array lie along the first axis."""
        value = self.arrays[own]
        return _as_numbers(list(value.ravel()) if _is_cells(value) else value, own)

    def labels(self, own: str) -> np.ndarray:
        value = np.ravel(self.arrays[own])
        if _is_cells(value):
            value = np.array([str(cell) if np.size(cell) else "" for cell in value])
        names, codes = np.unique(value, return_inverse=True)
        return np.array(list(map(as_label, names.astype(str))), dtype=object)[codes]

    def trains(self, own: str) -> list[Floats]:
        """One list of times, or one for each cell of a cell array."""
        value = self.arrays[own]
        cells = value.ravel() if _is_cells(value) else [value]
        return [np.atleast_1d(np.squeeze(_as_numbers(cell, own))) for cell in cells]

    def shape(self, own: str) -> tuple[int, ...]:
        """Without axes of length one. Empty for what is not numbers."""
        try:
            return tuple(n for n in self.as_saved(own).shape if n != 1)
        except UnreadableError:
            return ()

    def choose(self, name: str | None, fitting: list[str], setting: str) -> str:
        """The variable that the user named, or else the only one that fits."""
        if name is not None:
            return self.need(name, setting)
        if len(fitting) != 1:
            names = listing(fitting or self.names)
            raise UnreadableError(f"it holds {names}. Name one with {setting}=NAME")
        return fitting[0]

    def unit_names(self, name: str, n_units: int) -> list[str]:
        """From the variable `name`, or else the only list of as many texts. By default 1, 2, 3."""
        lists = [own for own in self.names if np.size(self.arrays[own]) == n_units]
        texts = [own for own in lists if isinstance(np.ravel(self.arrays[own])[0], str)]
        own = self.find(name) if name == "unit" else self.need(name, "recording.unit")
        if own is not None and (own in lists or name != "unit"):
            names = list(self.labels(own))
            if len(set(names) - {""}) != n_units or own not in lists:
                raise UnreadableError(f"{own} must give each of {n_units} units a name of its own")
            return names
        names = list(self.labels(texts[0])) if len(texts) == 1 and n_units > 1 else []
        return names if len(set(names) - {""}) == n_units else numbered(n_units)


def numbered(count: int) -> list[str]:
    return [str(i + 1) for i in range(count)]


def load_arrays(path: Path) -> Arrays:
    check_file(path, MAX_BYTES)
    try:
        if path.suffix.lower() == ".mat":
            return Arrays(_flatten(_load_mat(path)))
        with path.open("rb") as file:
            loaded = np.load(file, allow_pickle=False)
            return Arrays({LONE: loaded} if isinstance(loaded, np.ndarray) else dict(loaded))
    except ImportError:
        raise UnreadableError(f"reading MATLAB v7.3 needs an extra: {install('matlab')}") from None
    except Exception:  # zlib, HDF5 and the parsers raise many kinds
        raise UnreadableError(
            f"it is damaged, or is not a {path.suffix} file of plain arrays. Save it again"
        ) from None


def _load_mat(path: Path) -> dict[str, Any]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about MATLAB objects, which may never be asked for
        # pymatreader opens older files too, but loses elements of their 2-D struct arrays.
        if matfile_version(str(path))[0] < 2:
            return dict(loadmat(path, simplify_cells=True))
        import pymatreader

        return dict(sorted(pymatreader.read_mat(path).items()))


def _flatten(struct: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Fields are named with dots, as in pos.x. A struct array's field becomes a cell array."""
    flat: dict[str, Any] = {}
    for name, value in struct.items():
        if isinstance(value, list):
            value = np.fromiter(value, dtype=object)
        if _is_cells(value):
            cells = [vars(x) if isinstance(x, mat_struct) else x for x in value.ravel()]
            if cells and all(isinstance(cell, dict) for cell in cells):
                value = {key: [cell.get(key, ()) for cell in cells] for key in cells[0]}
        if isinstance(value, dict):
            flat |= _flatten(value, f"{prefix}{name}.")
        elif not name.startswith(("_", "#")):
            flat[prefix + name] = value
    return flat


def _is_cells(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype == object


def _as_numbers(value: Any, own: str) -> Floats:
    try:
        array = np.asarray(value.toarray() if sparse.issparse(value) else value)
        return array.astype(float, casting="same_kind", copy=False)
    except (ValueError, TypeError):
        raise UnreadableError(f"{own} is not one array of numbers. Name another variable") from None
