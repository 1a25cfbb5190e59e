"""What the probes ask of a model that learns where a walk on a graph will go."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from cogmaps.modeling.contract import FittedModel
from cogmaps.modeling.state_graphs import Floats, Ints


class PredictiveMap(FittedModel):
    learns = "one_world"
    sees_nodes = True

    @abstractmethod
    def layers(self) -> dict[str, Floats]:
        """Each layer's (node, unit) activity."""


class SuccessorMap(PredictiveMap):
    """Layer `sr` is learned by TD, and `eigenvectors` leaves out the constant one."""

    discount: float

    @property
    @abstractmethod
    def cells(self) -> Ints:
        """The node that each unit of `sr` stands for."""

    @abstractmethod
    def closed_form(self, both_ways: bool = False) -> Floats:
        """The same (node, cell) columns from the counted steps, or with each also reversed."""


class Replanned(NamedTuple):
    values: Floats  # (node,) they rise toward the goal
    rank: int  # of the change that was made to the map


class Replanner(PredictiveMap):
    @abstractmethod
    def plan(self, goal: int, closed: Ints | None = None) -> Replanned:
        """With the (link, 2) links between nodes `closed` both ways."""

    @abstractmethod
    def habit(self, old_goal: int, goals: Ints, rng: np.random.Generator | None) -> Floats:
        """The control: (node, goal) values from an SR learned on the way to `old_goal`. With no
        `rng`, from that policy's SR in closed form."""


class SpectralMap(PredictiveMap):
    @abstractmethod
    def nearness(self, goals: Ints) -> Floats:
        """(node, goal), from the two nodes' codes alone."""

    @abstractmethod
    def propagator(self, stability: float) -> Floats:
        """(node, node) probabilities of a jump. It is diffusion at 1, and has long tails below."""

    @abstractmethod
    def integrate(self, starts: Ints, actions: Ints, directed: bool = True) -> Floats:
        """(walk, node) occupancy after (walk, move) actions. Undirected, waves are real."""
