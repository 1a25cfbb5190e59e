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


@kernel
def each_row_dots(
    a: Array, top: int, bottom: int, left: int, right: int, x: Array, out: Array
) -> None:
    """`row_dots` for each row of `x` and `out`. Reading A is the cost, so two share one read."""
    zero, r = a.dtype.type(0), uint64(top)
    while len(x) == 2 and r + FOUR <= uint64(bottom):
        s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = zero
        for c in range(uint64(left), uint64(right)):
            a0, a1, a2, a3 = a[r, c], a[r + ONE, c], a[r + TWO, c], a[r + THREE, c]
            u, v = x[0, c], x[1, c]
            s0, s1, s2, s3 = s0 + a0 * u, s1 + a1 * u, s2 + a2 * u, s3 + a3 * u
            t0, t1, t2, t3 = t0 + a0 * v, t1 + a1 * v, t2 + a2 * v, t3 + a3 * v
        for k, (s, t) in enumerate(((s0, t0), (s1, t1), (s2, t2), (s3, t3))):
            out[0, r + uint64(k)] += s
            out[1, r + uint64(k)] += t
        r += FOUR
    for query in range(len(x)):
        row_dots(a, r, bottom, left, right, x[query], out[query])


@kernel
def each_row_sums(
    a: Array, top: int, bottom: int, left: int, right: int, y: Array, out: Array
) -> None:
    """`row_sums` for each row of `y` and `out`, likewise."""
    r, first, last = uint64(top), out[0], out[-1]
    while len(y) == 2 and r + FOUR <= uint64(bottom):
        u0, u1, u2, u3 = y[0, r], y[0, r + ONE], y[0, r + TWO], y[0, r + THREE]
        v0, v1, v2, v3 = y[1, r], y[1, r + ONE], y[1, r + TWO], y[1, r + THREE]
        for c in range(uint64(left), uint64(right)):
            a0, a1, a2, a3 = a[r, c], a[r + ONE, c], a[r + TWO, c], a[r + THREE, c]
            first[c] += u0 * a0 + u1 * a1 + u2 * a2 + u3 * a3
            last[c] += v0 * a0 + v1 * a1 + v2 * a2 + v3 * a3
        r += FOUR
    for query in range(len(y)):
        row_sums(a, r, bottom, left, right, y[query], out[query])
