"""Products with a block of a matrix. Each adds to `out`, and vectors keep the matrix's indices.

Indices are unsigned and rows go four at a time, or the loops would not be vectorised well.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import uint64

Array = np.ndarray[Any, Any]
F = TypeVar("F", bound=Callable[..., Any])
ONE, TWO, THREE, FOUR = np.arange(1, 5, dtype=np.uint64)
SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def kernel(function: F) -> F:
    """Sums may be reordered, but NaN and infinity keep their meaning."""
    # Numba's cache watches only a function's own file, and would keep callees that have changed.
    function.__qualname__ += f"_{SOURCES:x}"
    reorder = {"reassoc", "contract", "nsz"}
    jit = numba.njit(cache=True, nogil=True, fastmath=reorder, error_model="numpy")
    return cast(F, jit(function))


@kernel
def row_dots(a: Array, top: int, bottom: int, left: int, right: int, x: Array, out: Array) -> None:
    """out += A x."""
    zero, r = a.dtype.type(0), uint64(top)
    while r + FOUR <= uint64(bottom):
        s0 = s1 = s2 = s3 = zero
        for c in range(uint64(left), uint64(right)):
            s0 += a[r, c] * x[c]
            s1 += a[r + ONE, c] * x[c]
            s2 += a[r + TWO, c] * x[c]
            s3 += a[r + THREE, c] * x[c]
        out[r] += s0
        out[r + ONE] += s1
        out[r + TWO] += s2
        out[r + THREE] += s3
        r += FOUR
    for last in range(r, uint64(bottom)):
        s0 = zero
        for c in range(uint64(left), uint64(right)):
            s0 += a[last, c] * x[c]
        out[last] += s0


@kernel
def row_sums(a: Array, top: int, bottom: int, left: int, right: int, y: Array, out: Array) -> None:
    """out += yᵀA."""
    r = uint64(top)
    while r + FOUR <= uint64(bottom):
        y0, y1, y2, y3 = y[r], y[r + ONE], y[r + TWO], y[r + THREE]
        for c in range(uint64(left), uint64(right)):
            out[c] += y0 * a[r, c] + y1 * a[r + ONE, c] + y2 * a[r + TWO, c] + y3 * a[r + THREE, c]
        r += FOUR
    for last in range(r, uint64(bottom)):
        y0 = y[last]
        for c in range(uint64(left), uint64(right)):
            out[c] += y0 * a[last, c]


@kernel
def add_outer(out: Array, bottom: int, left: int, right: int, y: Array, x: Array) -> None:
    """out += y xᵀ, in the rows above `bottom`."""
    for r in range(uint64(bottom)):
        weight = y[r]
        for c in range(uint64(left), uint64(right)):
            out[r, c] += weight * x[c]
