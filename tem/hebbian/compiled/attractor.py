"""Recall from one walk's low-rank memory, and its gradient. Masked blocks and frozen modules are
skipped."""

from typing import NamedTuple

import numpy as np
from numba import uint64

from tem.compiled.algebra import (
    Array,
    add_outers,
    each_row_dots,
    each_row_sums,
    kernel,
    row_sums,
)

LEAK = 0.01


class Store(NamedTuple):
    """M = λⁿ M₀ + H ⊙ Σ_j λ^(n-1-j) d_j b_jᵀ after n writes."""

    matrix: Array  # M₀, (receiver, sender)
    is_empty: bool  # M₀ is to be taken as zero
    d: Array  # (write, unit) η(p - recalled)
    b: Array  # (write, unit) p + recalled
    edges: Array  # of H's blocks; an unmasked memory has one
    decay: Array  # λ⁰, λ¹, ...
    persistence: float


class Cue(NamedTuple):
    """A way of reading a memory. A query by position is equal across the senses, and one by the
    senses across a module's rows, so the first round needs only M₀'s sums over those groups."""

    rounds: Array  # how often each block moves; at least once
    group: Array  # (unit,)
    member: Array  # (group,) one of its units
    pooled: Array  # (group, receiver)


@kernel
def clip(x: np.floating) -> np.floating:
    one = type(x)(1)
    return one if x > one else -one if x < -one else x


@kernel
def phi(x: np.floating) -> np.floating:
    x = clip(x)
    return x if x > 0 else x * type(x)(LEAK)


@kernel
def phi_slope(y: np.floating) -> np.floating:
    """φ' from φ's output."""
    real = type(y)
    return real(0) if y >= 1 or y <= -real(LEAK) else real(1) if y > 0 else real(LEAK)


@kernel
def open_cue(store: Store, cue: Cue) -> None:
    """Fill `cue.pooled`, once for each span."""
    matrix, edges, group, pooled = store.matrix, store.edges, cue.group, cue.pooled
    pooled[:] = 0
    for f in range(0 if store.is_empty else len(edges) - 1):
        for top in range(edges[f], edges[f + 1], 8):  # eight rows stay in the nearest cache
            for k in range(uint64(edges[f]), uint64(len(group))):
                own = uint64(group[k])
                for r in range(uint64(top), uint64(min(top + 8, edges[f + 1]))):
                    pooled[own, r] += matrix[r, k]


@kernel
def recall(store: Store, cue: Cue, n: int, h: Array) -> None:
    """Fill (1 + round, query, unit) `h`, which comes with the queries in its first row."""
    matrix, is_empty, d, b, edges, decay, persistence = store
    _, n_queries, size = h.shape
    overlap, weight = np.empty((n_queries, n), h.dtype), np.empty((n_queries, n), h.dtype)
    distinct = np.empty((n_queries, len(cue.member)), h.dtype)
    for q in range(n_queries):
        for k in range(size):
            h[0, q, k] = phi(h[0, q, k])
        for j, k in enumerate(cue.member):
            distinct[q, j] = h[0, q, k]
    for r in range(len(h) - 1):
        x, y = h[r], h[r + 1]
        overlap[:] = 0
        y[:] = 0
        if r == 0 and not is_empty:
            each_row_sums(cue.pooled, 0, len(cue.member), 0, size, distinct, y)
        for f in range(len(edges) - 2, -1, -1):
            lo, hi = edges[f], edges[f + 1]
            each_row_dots(b, 0, n, lo, hi, x, overlap)  # now summed over f and the slower modules
            if r >= cue.rounds[f]:
                for q in range(n_queries):
                    for k in range(uint64(lo), uint64(hi)):
                        y[q, k] = x[q, k]
                continue
            if r > 0 and not is_empty:
                each_row_dots(matrix, lo, hi, lo, size, x, y)
            kept = decay[n]
            for q in range(n_queries):
                for k in range(uint64(lo), uint64(hi)):
                    y[q, k] = persistence * x[q, k] + kept * y[q, k]
                for j in range(n):
                    weight[q, j] = decay[n - 1 - j] * overlap[q, j]
            each_row_sums(d, 0, n, lo, hi, weight, y)
            for q in range(n_queries):
                for k in range(uint64(lo), uint64(hi)):
                    y[q, k] = phi(y[q, k])


@kernel
def recall_back(store: Store, cue: Cue, n: int, h: Array, delta: Array, d_store: Array) -> None:
    """Turn (query, unit) `delta` from the results' gradient into the queries', which is right
    once summed over each group of the cue. Adds to `d_store`, the gradients of d and b."""
    matrix, is_empty, d, b, edges, decay, persistence = store
    n_queries, size = delta.shape
    overlap, weight = np.empty((n_queries, n), h.dtype), np.empty((n_queries, n), h.dtype)
    d_d, d_b, d_sum = d_store[0], d_store[1], np.empty_like(delta)  # the last is of κh + Mh
    for r in range(len(h) - 2, -1, -1):
        x, y = h[r], h[r + 1]
        overlap[:] = 0
        for f in range(len(edges) - 2, -1, -1):
            lo, hi = edges[f], edges[f + 1]
            each_row_dots(b, 0, n, lo, hi, x, overlap)
            for q in range(n_queries if r < cue.rounds[f] else 0):
                for k in range(uint64(lo), uint64(hi)):
                    d_sum[q, k] = delta[q, k] * phi_slope(y[q, k])
                    delta[q, k] = persistence * d_sum[q, k]
                for j in range(n):
                    weight[q, j] = decay[n - 1 - j] * overlap[q, j]
            if r < cue.rounds[f]:
                add_outers(d_d, lo, hi, weight, d_sum)

        overlap[:] = 0  # now of d with the gradient, summed over f and the faster modules
        for f in range(len(edges) - 1):
            lo, hi = edges[f], edges[f + 1]
            if r < cue.rounds[f]:
                each_row_dots(d, 0, n, lo, hi, d_sum, overlap)
                kept = decay[n]
                for q in range(n_queries):
                    for k in range(uint64(lo), uint64(hi)):
                        d_sum[q, k] *= kept
                if r > 0 and not is_empty:
                    each_row_sums(matrix, lo, hi, lo, size, d_sum, delta)
            for q in range(n_queries):
                for j in range(n):
                    weight[q, j] = decay[n - 1 - j] * overlap[q, j]
            add_outers(d_b, lo, hi, weight, x)
            each_row_sums(b, 0, n, lo, hi, weight, delta)
    distinct = np.zeros((n_queries, len(cue.member)), h.dtype)
    if not is_empty:
        each_row_dots(cue.pooled, 0, len(cue.member), 0, size, d_sum, distinct)
    for q in range(n_queries):
        for j, k in enumerate(cue.member):
            delta[q, k] += distinct[q, j]
        for k in range(size):
            delta[q, k] *= phi_slope(h[0, q, k])


@kernel
def write(store: Store, n: int, rate: float, p: Array, recalled: Array) -> None:
    d, b = store.d[n], store.b[n]
    for k in range(len(p)):
        d[k] = rate * (p[k] - recalled[k])
        b[k] = p[k] + recalled[k]


@kernel
def write_back(rate: float, d_d: Array, d_b: Array, d_p: Array, d_recalled: Array) -> None:
    for k in range(len(d_p)):
        d_p[k] += d_b[k] + rate * d_d[k]
        d_recalled[k] += d_b[k] - rate * d_d[k]


@kernel
def close(store: Store, out: Array) -> None:
    """Form and clip the matrix, while M₀ is still in cache."""
    matrix, is_empty, d, b, edges, decay, _ = store
    n, size = d.shape
    weight, kept = np.empty(n, d.dtype), decay[n]
    for f in range(len(edges) - 1):
        lo = edges[f]
        for r in range(lo, edges[f + 1]):
            row, old = out[r], matrix[r]
            row[:] = 0
            if not is_empty:
                for k in range(uint64(lo), uint64(size)):
                    row[k] = kept * old[k]
            for j in range(n):
                weight[j] = decay[n - 1 - j] * d[j, r]
            row_sums(b, 0, n, lo, size, weight, row)
            for k in range(uint64(lo), uint64(size)):
                row[k] = clip(row[k])
