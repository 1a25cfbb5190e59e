"""One set of eigenvectors, reweighted for each use (Box 5 of Whittington et al. 2022)."""

from typing import Any, ClassVar

import numpy as np
from einops import einsum, rearrange
from pydantic import PositiveFloat, PositiveInt

from classic.predictive.chains import Discount, eigenvectors, transitions
from classic.predictive.counting import Counting
from cogmaps.modeling import Floats, Ints, SettingError
from envs.batch import Spec

MAX_NODES = 2_500  # sampling and path integration take the whole spectrum
ROUNDING = 1e-12  # of the largest term: a sum that is smaller has lost all its digits


class Spectral(Counting):
    """A node's code is its entry in each of the first `code_size` eigenvectors. Only with all of
    them is nearness the SR, which has no peak but at the goal."""

    layer_meanings: ClassVar = {
        "eigenvectors": "eigenvectors stands for medial entorhinal cortex: eigenvectors of the "
        "transitions between places, proposed as grid cells.",
    }

    def __init__(
        self,
        spec: Spec,
        discount: Discount,
        code_size: PositiveInt | None,
        tempo: PositiveFloat,
        n_eigenvectors: PositiveInt,
    ) -> None:
        super().__init__(spec)
        if self.n_nodes > MAX_NODES:
            raise SettingError(f"it takes up to {MAX_NODES:,} nodes. Choose a smaller world")
        self.discount, self.n_eigenvectors, self.tempo = discount, n_eigenvectors, tempo
        self.code_size = code_size

    @property
    def spectrum(self) -> tuple[Floats, Floats]:
        """λ and the (node, k) codes φ. Nodes that were never visited add zeros."""
        if "spectrum" not in self.known:
            values, codes = eigenvectors(self.counts, self.n_nodes)
            missing = (0, self.n_nodes - len(values))
            self.known["spectrum"] = np.pad(values, missing), np.pad(codes, ((0, 0), missing))
        values, codes = self.known["spectrum"]
        return values, codes

    def layers(self) -> dict[str, Floats]:
        return {"eigenvectors": self.spectrum[1][:, 1 : 1 + self.n_eigenvectors]}

    def nearness(self, goals: Ints) -> Floats:
        """(node, goal) M(s, g) ∝ Σ φ(s) φ(g) / (1 - γλ) (Baram et al. 2018)."""
        values, codes = (x[..., : self.code_size] for x in self.spectrum)
        weights = 1 / (1 - self.discount * values)
        near = einsum(codes * weights, codes[goals], "node k, goal k -> node goal")
        return np.where(abs(near) > ROUNDING * abs(near).max(axis=0), near, 0)

    def propagator(self, stability: float) -> Floats:
        """(node, node) probabilities of a jump: diffusion at 1, with long tails below.

        Each eigenvector is weighted by exp(-tempo (1 - λ)^α) (McNamee et al. 2021)."""
        values, codes = self.spectrum
        weights = np.exp(-self.tempo * np.maximum(1 - values, 0) ** stability)
        visits = (self.counts + self.counts.T).sum(axis=1)
        jumps = np.maximum((codes * weights) @ codes.T * visits, 0)  # rounding alone is negative
        jumps += np.diag(visits == 0)
        return np.asarray(jumps / jumps.sum(axis=1, keepdims=True))

    def integrate(self, starts: Ints, actions: Ints, directed: bool = True) -> Floats:
        """(walk, node) occupancy after (walk, move) actions. Undirected, waves are real.

        Where actions commute, their matrices share plane waves as eigenvectors, and an action
        only turns each wave's phase (Yu et al. 2021). Any mixture of the matrices has them too."""
        if ("waves", directed) not in self.known:
            chain = transitions(self.by_action)
            moves = [
                chain[a * self.n_nodes : (a + 1) * self.n_nodes] for a in range(self.n_actions)
            ]
            real, imaginary = np.random.default_rng(0).normal(size=(2, self.n_actions))
            shares = real + 1j * imaginary if directed else real
            mixed: Any = sum(share * move for share, move in zip(shares, moves, strict=True))
            waves = np.linalg.eigh((mixed + mixed.conj().T).toarray())[1]
            turns = np.array([(waves.conj() * (move @ waves)).sum(axis=0) for move in moves])
            self.known["waves", directed] = waves, turns
        waves, turns = self.known["waves", directed]
        code = waves[starts]
        for action in rearrange(actions, "walk move -> move walk"):
            code = code * turns[action]
        return np.asarray((code @ waves.conj().T).real)
