"""The default representation of linear reinforcement learning (Todorov 2007; Piray and Daw 2021).

Each step costs c, and each departure from the default policy T costs λ times their divergence. The
best values v then solve a linear equation, exp(v/λ) = γ T exp(v/λ) with γ = exp(-c/λ). So one
matrix, D = (I - γT)⁻¹, serves every goal g: exp(v/λ) = D(·, g) / D(g, g).
"""

import math
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
from pydantic import Field, PositiveInt
from scipy import sparse

from classic.predictive.chains import ClosedForm, Discount, transitions
from classic.predictive.counting import Counting
from classic.predictive.successor import Rate, td_sweep
from cogmaps.modeling import Floats, Ints
from envs.batch import Spec

TRUSTED = 1e-9  # an entry that an update shrinks further than this is lost in rounding


class Replanned(NamedTuple):
    values: Floats  # (node,) they rise toward the goal
    rank: int  # of the change that was made to the map


class DefaultRepresentation(Counting):
    """`cost` is c/λ. The habit is an SR learned by TD in `habit_trials` runs from every node to the
    old goal, which take the best step but for a share `habit_lapses` of default ones."""

    layer_meanings: ClassVar = {
        "dr": "dr stands for a predictive map like that proposed for the hippocampus: each unit "
        "gives the expected future visits to its own place under the default policy.",
    }

    def __init__(
        self,
        spec: Spec,
        cost: Annotated[float, Field(ge=1e-4, le=10)],
        n_cells: PositiveInt,
        habit_discount: Discount,
        habit_rate: Rate,
        habit_lapses: Annotated[float, Field(ge=0, le=0.9)],
        habit_trials: PositiveInt,
    ) -> None:
        super().__init__(spec, n_cells)
        self.discount = math.exp(-cost)
        self.habit_discount, self.habit_rate = habit_discount, habit_rate
        self.habit_lapses, self.habit_trials = habit_lapses, habit_trials

    @property
    def default(self) -> ClosedForm:
        if "default" not in self.known:
            self.known["default"] = ClosedForm(transitions(self.counts), self.discount)
        solver: ClosedForm = self.known["default"]
        return solver

    def layers(self) -> dict[str, Floats]:
        return {"dr": self.default.columns(self.cells)}

    def plan(self, goal: int, closed: Ints | None = None) -> Replanned:
        """With the (link, 2) links between nodes `closed` both ways.

        A barrier changes only the rows J of T beside it, by Δ. By Woodbury's identity,
        D' = D + D(·, J) (I - γΔ D(·, J))⁻¹ γΔ D."""
        old = column = self.default.columns(np.array([goal]))[:, 0]
        rank = 0
        if closed is not None and len(closed):
            counts, rows = self.counts.tolil(), np.unique(closed)
            counts[closed[:, 0], closed[:, 1]] = counts[closed[:, 1], closed[:, 0]] = 0
            chain = transitions(sparse.csr_array(counts))
            change = self.discount * (chain - transitions(self.counts))[rows]
            beside, rank = self.default.columns(rows), len(rows)
            column = old + beside @ np.linalg.solve(np.eye(rank) - change @ beside, change @ old)
            if (column < TRUSTED * old).any():  # after a very long detour
                column = ClosedForm(chain, self.discount).columns(np.array([goal]))[:, 0]
                rank = self.n_nodes
        return Replanned(column / column[goal], rank)

    def habit(self, old_goal: int, goals: Ints, rng: np.random.Generator | None) -> Floats:
        """The control: (node, goal) values from an SR learned on the way to `old_goal`. With no
        `rng`, from that policy's SR in closed form."""
        chain, values = transitions(self.counts), self.plan(old_goal).values
        best = sparse.csr_array((chain > 0).multiply(values)).argmax(axis=1)
        if rng is None:
            greedy = sparse.csr_array(sparse.identity(self.n_nodes))[best]
            policy = (1 - self.habit_lapses) * greedy + self.habit_lapses * chain
            goes_on = (np.arange(self.n_nodes) != old_goal)[:, None]
            return ClosedForm(sparse.csr_array(policy * goes_on), self.habit_discount).columns(
                goals
            )
        nodes, fields = np.flatnonzero(values > 0), np.zeros((self.n_nodes, len(goals)))
        runs = [rng.permutation(np.repeat(nodes, self.habit_trials))]
        bounds = np.cumsum(chain.data)  # a lapse draws from its node's stretch of this line
        while (is_on := runs[-1] != old_goal).any() and len(runs) < 10 * self.n_nodes:
            here, there = runs[-1], best[runs[-1]]
            lapses = np.flatnonzero(is_on & (rng.random(len(here)) < self.habit_lapses))
            last = chain.indptr[here[lapses] + 1] - 1
            drawn = np.searchsorted(bounds, bounds[last] - rng.uniform(0, 1 - 1e-9, len(last)))
            there[lapses] = chain.indices[drawn]
            runs.append(np.where(is_on, there, here))
        walks = np.column_stack([*runs, runs[-1]])
        td_sweep(fields, goals, walks, self.habit_discount, self.habit_rate)
        return fields
