"""Planning by inference, and sampling, on a learned graph. Neither sees the pseudocount, with which
every goal would be one step away."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cscg.transitions import Edges


class Plan(NamedTuple):
    states: list[int]  # from the start to the goal
    actions: list[int]  # one fewer


def plan(edges: Edges, n_states: int, start: int, goals: Sequence[int]) -> Plan | None:
    """The likeliest of the shortest ways to any goal.

    Max-product messages spread from the start until one reaches a goal. A state that an earlier
    message reached can lie on no shortest way again, so it is dropped and the search ends.
    """
    targets = np.asarray(goals, dtype=int)
    message, arrived_by = np.full(n_states, -np.inf), np.full(n_states, -1)
    message[start], log_probability = 0, np.log(edges.probability)
    frontier = np.isfinite(message)
    while not frontier[targets].any():
        open_edges = np.flatnonzero(frontier[edges.source] & np.isinf(message)[edges.target])
        if not len(open_edges):
            return None
        scores = message[edges.source[open_edges]] + log_probability[open_edges]
        best_first = np.argsort(-scores, kind="stable")
        reached, best = np.unique(edges.target[open_edges[best_first]], return_index=True)
        message[reached], arrived_by[reached] = (
            scores[best_first[best]],
            open_edges[best_first[best]],
        )
        frontier = np.isin(np.arange(n_states), reached)
    states, actions = [int(targets[message[targets].argmax()])], []
    while states[-1] != start:
        actions.append(int(edges.action[arrived_by[states[-1]]]))
        states.append(int(edges.source[arrived_by[states[-1]]]))
    return Plan(states[::-1], actions[::-1])


def sample(edges: Edges, length: int, rng: np.random.Generator, start: int | None) -> Plan:
    """A walk of `length` states, which takes each edge as often as training did. It is shorter if
    it meets a state that training never left."""
    if not len(edges.count):
        raise ValueError("the model has learned no transitions, so there is nothing to sample")

    def draw(among: np.ndarray) -> int:
        return int(rng.choice(among, p=edges.count[among] / edges.count[among].sum()))

    first = edges.source[draw(np.arange(len(edges.count)))] if start is None else start
    walk = Plan([int(first)], [])
    while len(walk.states) < length and len(out := np.flatnonzero(edges.source == walk.states[-1])):
        edge = draw(out)
        walk.actions.append(int(edges.action[edge]))
        walk.states.append(int(edges.target[edge]))
    return walk
