"""`memory.remember`, compiled, with a hand-written gradient. Queries must be by position."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from tem.compiled.algebra import Array, as_array, kernel
from tem.hebbian.compiled.attractor import (
    Cue,
    Store,
    close,
    open_cue,
    recall,
    recall_back,
    write,
    write_back,
)
from tem.hebbian.compiled.function import cues_of, each_walk, stores_of
from tem.hebbian.layout import Layout
from tem.hebbian.memory import Rates


def remember(
    p: Tensor, queries: Tensor, matrix: Tensor, resets: Tensor, layout: Layout, rates: Rates
) -> tuple[Tensor, Tensor]:
    recalled, closed = _Remember.apply(p, queries, matrix, resets, layout, rates)  # type: ignore[no-untyped-call]
    return recalled, closed


@kernel
def _forward(store: Store, cue: Cue, rate: float, p: Array, h: Array, closed: Array) -> None:
    """`h` is (time, 1 + round, query, unit), and comes with the queries in it."""
    open_cue(store, cue)
    for t in range(len(p)):
        recall(store, cue, t, h[t])
        write(store, t, rate, p[t], h[t, -1, 0])
    close(store, closed)


@kernel
def _backward(store: Store, cue: Cue, rate: float, h: Array, d_p: Array, delta: Array) -> None:
    """`delta` comes as the gradient of the recalls, and leaves as that of the queries."""
    d_store = np.zeros((2, *d_p.shape), d_p.dtype)
    for t in range(len(d_p) - 1, -1, -1):
        write_back(rate, d_store[0, t], d_store[1, t], d_p[t], delta[t, 0])
        recall_back(store, cue, t, h[t], delta[t], d_store)


class _Remember(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        p: Tensor,
        queries: Tensor,
        matrix: Tensor,
        resets: Tensor,
        layout: Layout,
        rates: Rates,
    ) -> tuple[Tensor, Tensor]:
        patterns, closed = as_array(p), matrix.new_empty(matrix.shape)
        stores = [own for own, _ in stores_of([matrix], resets, p.shape[1], layout, rates)]
        cues = [own for own, _ in cues_of(len(p), layout, patterns.dtype)]
        h = np.empty((*p.shape[:2], len(layout.updates) + 1, *queries.shape[2:]), patterns.dtype)
        h[:, :, 0] = as_array(queries)
        rate = patterns.dtype.type(rates.hebbian.item())
        each_walk(
            lambda i: _forward(stores[i], cues[i], rate, patterns[i], h[i], closed.numpy()[i]),
            len(p),
        )
        ctx.kept = stores, cues, rate, h
        ctx.mark_non_differentiable(closed)
        ctx.set_materialize_grads(False)
        return torch.from_numpy(h[:, :, -1].copy()), closed

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_recalled: Tensor, _: None) -> tuple[Tensor | None, ...]:
        stores, cues, rate, h = ctx.kept
        delta = as_array(d_recalled).copy()
        d_p = np.zeros(delta[:, :, 0].shape, delta.dtype)
        each_walk(lambda i: _backward(stores[i], cues[i], rate, h[i], d_p[i], delta[i]), len(h))
        return torch.from_numpy(d_p), torch.from_numpy(delta), *[None] * 4
