"""A hippocampus that soon learns which place is good, and a striatum that slowly learns a turn."""

from typing import Annotated

import numpy as np
from pydantic import Field, PositiveFloat

from classic.predictive.chains import Discount
from cogmaps.modeling import Floats, Ints
from cogmaps.modeling.agents import Agent, Navigators
from envs.navigation.plus_maze import HEADINGS, TURNS, PlusSpec

Rate = Annotated[float, Field(gt=0, le=1)]


class TwoLearners(Agent):
    """Their drives add, and a softmax chooses among the open ways.

    The place learner's drive is the value of the place ahead, which cannot exceed the reward. The
    response learner sees only which ways are open, and each reward adds to the turns that led to
    it, without limit. So it wins in the end, and nothing arbitrates. A lesion's rate is zero.
    """

    def __init__(
        self,
        spec: PlusSpec,
        discount: float,
        sharpness: float,
        place_rate: float,
        response_rate: float,
    ) -> None:
        self.discount, self.sharpness = discount, sharpness
        self.place_rate, self.response_rate = place_rate, response_rate
        # Indexed by x and y, which wrap. One step beyond an arm's end has an entry too.
        self.worth, self.visited = np.zeros((2, spec.n_agents, *[2 * spec.arm + 3] * 2))
        self.habits, self.turned = np.zeros((2, spec.n_agents, 2 ** len(TURNS), len(TURNS)))

    def begin(self, observations: Ints) -> None:
        self.visited[:], self.turned[:] = 0, 0

    def act(self, rows: Ints, observations: Ints, rng: np.random.Generator) -> Ints:
        here, heading, is_open = np.split(observations, [2, 3], axis=1)
        ahead = here[:, None] + HEADINGS[(heading + TURNS) % 4]
        view = is_open @ 2 ** np.arange(len(TURNS))
        drive = self.worth[rows[:, None], ahead[..., 0], ahead[..., 1]] + self.habits[rows, view]
        drive = self.sharpness * drive + rng.gumbel(size=drive.shape)
        turn: Ints = np.where(is_open, drive, -np.inf).argmax(axis=1)
        self.turned[rows] *= self.discount
        self.turned[rows, view, turn] = 1
        return turn

    def learn(self, rows: Ints, before: Ints, rewards: Floats, after: Ints) -> None:
        self.visited[rows] *= self.discount
        self.visited[rows, after[:, 0], after[:, 1]] = 1

    def rest(self, observations: Ints, rewards: Floats, rng: np.random.Generator) -> None:
        reward = rewards[:, None, None]
        self.worth += self.place_rate * (self.visited > 0) * (reward * self.visited - self.worth)
        self.habits += self.response_rate * reward * self.turned


class PlaceAndResponse(Navigators):
    world_kinds = ("plus_maze",)

    def __init__(
        self,
        spec: PlusSpec,
        discount: Discount,
        sharpness: PositiveFloat,
        place_rate: Rate,
        response_rate: Rate,
    ) -> None:
        rates = {
            "intact": (place_rate, response_rate),
            "hippocampal_lesion": (0, response_rate),
            "striatal_lesion": (place_rate, 0),
        }
        super().__init__({k: TwoLearners(spec, discount, sharpness, *x) for k, x in rates.items()})
