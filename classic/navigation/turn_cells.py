"""Stimulus and response (Brown and Sharp 1995): which way to turn, for each place and heading."""

import math
from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat

from classic.navigation.swimming import PlaceCells, compass, pointing
from cogmaps.modeling import Floats, Ints
from cogmaps.modeling.agents import Agent, Navigators
from envs.water_maze import PoolSpec

SIDES = np.array([1, -1])  # left, right


class TurnCells(Agent):
    """The most active place cell lets one left-turn and one right-turn cell fire. Each hears the
    active head-direction cell, and the stronger turns the agent. Synapses keep a trace,
    H ← rH + [both cells fired], and at the goal w ← w + ε w H / ΣH.

    In the `linear` version there are only two turn cells, which add place and heading.
    """

    def __init__(
        self,
        spec: PoolSpec,
        places: PlaceCells,
        n_headings: int,
        turn: float,
        noise: float,
        recency: float,
        rate: float,
        linear: bool,
    ) -> None:
        self.places, self.n_headings, self.linear = places, n_headings, linear
        self.turn, self.noise, self.rate = turn * spec.dt, noise, rate
        self.kept = math.exp(-spec.dt / recency)
        # (agent, side, synapse). The linear version uses only a place's and a heading's.
        self.weights = 0.5 + places.synapses(2, n_headings + 1).reshape(spec.n_agents, 2, -1)
        self.fired: list[tuple[Ints, Ints, Ints]] = []  # rows, sides and synapses, at each step

    def _synapses(self, observations: Floats) -> Ints:
        """(..., k) the active ones."""
        place = self.places(observations).argmax(axis=-1)
        heading = np.rint(observations[..., 2] / (2 * np.pi) * self.n_headings).astype(int)
        heading %= self.n_headings
        if self.linear:
            return np.stack([self.n_headings + place, heading], axis=-1)
        return np.asarray(place * self.n_headings + heading)[..., None]

    def begin(self, observations: Floats) -> None:
        self.fired = []

    def act(self, rows: Ints, observations: Floats, rng: np.random.Generator) -> Floats:
        synapses = self._synapses(observations)
        drive = self.weights[rows[:, None], :, synapses].mean(axis=1)
        side = (drive + rng.normal(0, self.noise, drive.shape)).argmax(axis=1)
        self.fired.append((rows, side, synapses))
        return pointing(observations[:, 2] + self.turn * SIDES[side])

    def rest(self, observations: Floats, rewards: Floats, rng: np.random.Generator) -> None:
        traces, age = np.zeros_like(self.weights), np.zeros(len(rewards))
        for rows, side, synapses in reversed(self.fired):
            traces[rows[:, None], side[:, None], synapses] += self.kept ** age[rows, None]
            age[rows] += 1
        shares = traces / traces.sum(axis=(1, 2), keepdims=True)
        self.weights *= 1 + self.rate * rewards[:, None, None] * shares
        self.weights /= self.weights.sum(axis=1, keepdims=True)  # left and right compete
        self.fired = []

    def directions(self, points: Floats, rng: np.random.Generator) -> Floats:
        """The mean turn over headings, as a vector: it points where the turns converge."""
        ways = compass(self.n_headings)
        angles = np.broadcast_to(
            np.arctan2(*ways.T[::-1])[:, None, None], (len(ways), len(points), 1)
        )
        views = np.concatenate([np.broadcast_to(points, (len(ways), *points.shape)), angles], -1)
        left, right = self.weights[:, :, self._synapses(views)].mean(axis=-1).swapaxes(0, 1)
        return np.asarray((left - right).swapaxes(1, 2) @ ways @ [[0, 1], [-1, 0]])


class BrownSharp(Navigators):
    def __init__(
        self,
        spec: PoolSpec,
        spacing: PositiveFloat,
        n_headings: Annotated[int, Field(ge=3, le=64)],
        turn: PositiveFloat,
        noise: NonNegativeFloat,
        recency: PositiveFloat,
        rate: PositiveFloat,
    ) -> None:
        shared = spec, PlaceCells(spec, spacing, spacing), n_headings, turn, noise, recency, rate
        super().__init__(
            {"turn_cells": TurnCells(*shared, False), "linear": TurnCells(*shared, True)}
        )
