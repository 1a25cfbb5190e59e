"""A learned graph in a relabelled world: T is frozen, and EM learns a dense emission matrix."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from cscg.transitions import Edges, Floats, Ints, Steps

LEAK = 1e-9  # from each state to every other, so that no walk is impossible
PSEUDOCOUNT = 1e-3
FIRST_STEPS = 500  # that the first guess is made from
MAX_ENTRIES = 20_000_000  # of all guesses together; in a larger graph, not every start is tried


class Relabelling:
    """Over the states that the graph uses, which are numbered in `states`."""

    def __init__(self, edges: Edges, n_actions: int, n_symbols: int, steps: Steps) -> None:
        self.states, ends = np.unique([edges.source, edges.target], return_inverse=True)
        (source, target), n = ends.reshape(2, -1), len(self.states)
        self.matrices = [
            sparse.csr_array((edges.probability[own], (source[own], target[own])), (n, n))
            for own in (edges.action == action for action in range(n_actions))
        ]
        self.steps, self.emissions = steps, np.full((n, n_symbols), 1 / n_symbols)

    def posteriors(self) -> tuple[Floats, float]:
        """(time, state) γ = P(state | everything), and the bits a step."""
        (symbols, actions), n = self.steps, len(self.states)
        shown = self.emissions.T[symbols]
        alpha, beta, sums = np.empty_like(shown), np.ones_like(shown), np.empty(len(shown))
        for t, action in enumerate(actions):
            arriving = 1 / n if action < 0 else self.matrices[action].T @ alpha[t - 1] + LEAK
            sums[t] = (arriving * shown[t]).sum()
            alpha[t] = arriving * shown[t] / sums[t]
        for t in np.flatnonzero(actions >= 0)[::-1]:
            onward = shown[t] * beta[t] / sums[t]
            beta[t - 1] = self.matrices[actions[t]] @ onward + LEAK * onward.sum()
        return alpha * beta, float(-np.log2(sums).mean())

    def learn(self, n_iterations: int) -> None:
        """Until the likelihood stops rising."""
        last = np.inf
        if n_iterations:
            self.emissions = self._first_guess()
        for _ in range(n_iterations):
            gamma, bits = self.posteriors()
            if bits > last - 1e-6:
                return
            counts = np.full_like(self.emissions.T, PSEUDOCOUNT)
            np.add.at(counts, self.steps.symbols, gamma)
            self.emissions, last = (counts / counts.sum(axis=0)).T, bits

    def _first_guess(self) -> Floats:
        """The paper starts from uniform emissions, from which EM often settles on a shifted map.
        So each state in turn is taken as the start, the actions alone say what was seen where, and
        the guess that explains the first steps best is kept."""
        n, n_symbols = self.emissions.shape
        symbols, actions = (x[:FIRST_STEPS] for x in self.steps)
        length = 1 + int(np.append(actions[1:] < 0, True).argmax())
        starts = np.eye(n)[:, :: math.ceil(n * n * n_symbols / MAX_ENTRIES)]  # (state, guess)

        def beliefs(shown: Floats) -> Iterator[tuple[Floats, Floats]]:
            belief = starts
            for t in range(length):
                belief = self.matrices[actions[t]].T @ belief + LEAK if t else belief
                total = (belief * shown[symbols[t]]).sum(axis=0)
                belief = belief * shown[symbols[t]] / total
                yield belief, np.log(total)

        guesses = np.full((n_symbols, *starts.shape), PSEUDOCOUNT)
        for symbol, (belief, _) in zip(symbols, beliefs(np.ones(n_symbols)), strict=False):
            guesses[symbol] += belief
        guesses /= guesses.sum(axis=0)
        scores = np.sum([score for _, score in beliefs(guesses)], axis=0)
        best: Floats = guesses[:, :, scores.argmax()].T
        return best

    def best_path(self) -> Ints:
        """(time,) one whole path: the likeliest state at each step need not join up."""
        symbols, actions = self.steps
        shown = np.log(self.emissions.T[symbols])
        delta = shown.copy()
        for t in np.flatnonzero(actions >= 0):
            moves = self.matrices[actions[t]].tocoo()
            arriving = np.full(len(self.states), delta[t - 1].max() + np.log(LEAK))
            np.maximum.at(arriving, moves.col, delta[t - 1, moves.row] + np.log(moves.data + LEAK))
            delta[t] += arriving
        path = delta.argmax(axis=1)
        for t in np.flatnonzero(actions >= 0)[::-1]:
            into = self.matrices[actions[t]][:, [path[t]]].toarray()[:, 0]
            path[t - 1] = (delta[t - 1] + np.log(into + LEAK)).argmax()
        states: Ints = self.states[path]
        return states
