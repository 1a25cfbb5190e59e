"""The successor representation M = Σ γᵗ Tᵗ (Dayan 1993), and the eigenvectors that it shares with
the transitions T. Nothing here forms a dense matrix of a large world."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator
from scipy import sparse
from scipy.sparse import linalg

from cogmaps.modeling import Floats, Ints

SPARSE_SHARE = 0.2  # Lanczos pays only while this few of the eigenvectors are wanted


def checked_discount(discount: float) -> float:
    if not 0 <= discount < 1:
        raise ValueError("a discount must be in [0, 1): at 1, the sum over the future has no end")
    return discount


Discount = Annotated[float, AfterValidator(checked_discount)]


def count_steps(
    states: Ints, n_states: int, actions: Ints | None = None, n_actions: int = 1
) -> sparse.csr_array:
    """(action and source, target) counts of the steps in (walk, time) `states`."""
    sources = states[:, :-1] + (0 if actions is None else n_states * actions[:, 1:])
    steps = np.ones(sources.size), (sources.ravel(), states[:, 1:].ravel())
    return sparse.coo_array(steps, shape=(n_actions * n_states, n_states)).tocsr()


def over_actions(counts: sparse.csr_array) -> sparse.csr_array:
    """(source, target) counts, whatever the action."""
    steps, n = counts.tocoo(), counts.shape[1]
    return sparse.coo_array((steps.data, (steps.row % n, steps.col)), shape=(n, n)).tocsr()


def transitions(counts: sparse.csr_array) -> sparse.csr_array:
    """Each row as probabilities. One that was never left stays zero."""
    totals = counts.sum(axis=1)
    return sparse.csr_array(counts.multiply(1 / np.where(totals > 0, totals, 1)[:, None]))


class ClosedForm:
    """M = (I - γT)⁻¹, factorised once."""

    def __init__(self, chain: sparse.csr_array, discount: float) -> None:
        self.n = chain.shape[0]
        system = sparse.identity(self.n) - checked_discount(discount) * chain
        # With no pivoting, nothing cancels, so even entries of 1e-100 come out right.
        self.factors = linalg.splu(sparse.csc_array(system), "MMD_AT_PLUS_A", diag_pivot_thresh=0)

    def values(self, rewards: Floats) -> Floats:
        """v = Mr, for (state, ...) rewards."""
        return np.asarray(self.factors.solve(rewards))

    def columns(self, states: Ints) -> Floats:
        """(state, cell): the field of each of these states' cells."""
        return self.values((np.arange(self.n)[:, None] == states).astype(float))


def eigenvectors(counts: sparse.csr_array, n: int) -> tuple[Floats, Floats]:
    """The `n` largest eigenvalues of T, falling from 1, and their (state, n) right eigenvectors,
    each with a mean square of 1 over time. There are fewer if fewer states were visited.

    Each step is also counted backwards, which keeps them real. That changes no undirected walk.
    """
    links = counts + counts.T
    seen = np.flatnonzero(links.sum(axis=1))
    n, links = min(n, len(seen)), links[seen][:, seen]
    root = np.sqrt(links.sum(axis=1))
    symmetric = sparse.csc_array(links.multiply(1 / root).multiply(1 / root[:, None]))
    if n >= SPARSE_SHARE * len(seen):
        values, vectors = np.linalg.eigh(symmetric.toarray())
    else:
        first = np.random.default_rng(0).normal(size=len(seen))
        values, vectors = linalg.eigsh(symmetric, n, sigma=1 + 1e-4, v0=first)
    order = np.argsort(-values)[:n]
    right = np.zeros((counts.shape[0], n))
    right[seen] = vectors[:, order] * (np.linalg.norm(root) / root)[:, None]
    return values[order], right
