import json
from collections import UserDict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from stored import resume

import cogmaps
from classic.navigation.actor_critic import ActorCritic, WithCoordinates
from classic.navigation.goal_cells import GoalCells
from classic.navigation.grid_vectors import GridVectors
from classic.navigation.sequences import Shifted
from classic.navigation.swimming import PlaceCells
from classic.navigation.turn_cells import TurnCells
from cogmaps.cli import main
from cogmaps.modeling import SettingError
from cogmaps.modeling.agents import Agent, Navigators, run_trial
from envs.water_maze import WaterMaze

ONE = np.array([0])


def rng(seed=0):
    return np.random.default_rng(seed)


def swim(agent, route):
    """One agent is taken along (step, x | y | heading), and rewarded at the end."""
    agent.begin(route[:1])
    for k in range(1, len(route)):
        agent.act(ONE, route[None, k - 1], rng(k))
        agent.learn(
            ONE, route[None, k - 1], np.array([k == len(route) - 1.0], float), route[None, k]
        )
    agent.rest(route[-1:], np.ones(1), rng())


EAST = np.column_stack([np.linspace(-0.5, 0.5, 11), np.zeros((11, 2))])


def test_a_goal_cell_is_silent_beyond_a_field_s_width_and_the_directional_ones_are_not():
    agents, goal = GoalCells(WaterMaze().spec, 0.4, 0.05, 0.1, 1).agents, np.array([[0.2, 0.1, 0]])
    points = goal[:, :2] + [(0.1, 0), (0, -0.3), (-0.41, 0), (-0.6, -0.6)]
    for agent in agents.values():
        agent.rest(goal, np.ones(1), rng())
    rates = agents["hebbian"].values(points)[0]
    assert rates[0] > rates[1] > rates[2] == rates[3] == 0
    ways = agents["directional"].directions(points, rng())[0]
    np.testing.assert_allclose(ways, [(-1, 0), (0, 1), (1, 0), (0.707, 0.707)], atol=0.15)


def test_turn_cells_learn_by_the_recency_weighted_trace():
    spec = WaterMaze().spec
    agent = TurnCells(spec, PlaceCells(spec, 0.25, 0.25), 4, 3, 1, 0.5, 2, linear=False)
    trace = np.zeros_like(agent.weights[0])
    agent.begin(EAST[:1])
    for k, seen in enumerate(EAST):
        side = int(agent.act(ONE, seen[None], rng(k))[0, 1] < 0)
        trace *= np.exp(-0.1 / 0.5)
        trace[side, 4 * np.linalg.norm(agent.places.centres - seen[:2], axis=1).argmin()] += 1
    agent.rest(EAST[-1:], np.ones(1), rng())
    grown = 0.5 * (1 + 2 * trace / trace.sum())
    np.testing.assert_allclose(agent.weights[0], grown / grown.sum(axis=0), rtol=1e-5)


def test_the_critic_learns_the_discounted_reward():
    agent = ActorCritic(PlaceCells(WaterMaze().spec, 0.05, 0.1), 0.8, 0.5, 0.1)
    for _ in range(80):
        swim(agent, EAST)
    np.testing.assert_allclose(agent.values(EAST[:-1])[0], 0.8 ** np.arange(10)[::-1], atol=0.01)


def test_coordinates_are_learned_from_self_motion_with_no_reward():
    maze = WaterMaze(size=(1, 1), platform=(0, 0), time_limit=30)
    agent = WithCoordinates(
        PlaceCells(maze.spec, 0.16, 0.125), 0.9, 0.1, 0.1, 0.02, 0.9, 1e-9, 0.01
    )
    for k in range(5):
        run_trial(agent, maze.vector_env(), {"platform": False}, rng(k), learning=True)
    points = maze.anywhere(100, rng())
    errors = agent.places(points) @ agent.coordinates[0].T - points
    assert errors.std(axis=0).max() < 0.3 * points.std()


@pytest.mark.parametrize(("orders", "sign"), [((1, 0), 1), ((0, 1), -1)])
def test_the_shift_is_that_of_the_decoded_position_and_follows_the_order_of_firing(orders, sign):
    spec = WaterMaze().spec
    agent = Shifted(spec, PlaceCells(spec, 0.12, 0.125), 0.2, 100, 0.01, 1, orders)
    swim(agent, EAST)
    rates = agent.places(np.zeros(2)).astype(float)
    plain, spread = (
        np.average(agent.places.centres, 0, r) for r in (rates, rates + agent.weights[0] @ rates)
    )
    shift = agent.directions(np.zeros((1, 2)), rng())[0, 0]
    np.testing.assert_allclose(shift, spread - plain, rtol=0.02, atol=1e-7)
    assert sign * shift[0] > 100 * abs(shift[1])


@pytest.mark.parametrize("seed", range(3))
def test_grid_codes_give_the_vector_and_one_module_only_its_remainder(seed):
    maze = WaterMaze("rectangle", (60, 40), platform=None, speed=1)
    goal, points = np.split(maze.anywhere(21, rng(seed)), [1])
    errors = {}
    for name, agent in GridVectors(maze.spec, 10, 0.25, 1.4, 60, 0.04).agents.items():
        agent.rest(goal, np.ones(1), rng(seed))
        errors[name] = np.linalg.norm(agent.directions(points, rng())[0] - (goal - points), axis=1)
    assert max(errors["distance_cells"].max(), errors["look_ahead"].max()) < 0.1
    assert np.median(errors["one_module"]) > 5


def test_a_test_trial_teaches_nothing():
    maze = WaterMaze(time_limit=1)
    agent = GoalCells(maze.spec, 0.4, 0.1, 0.1, 1).agents["hebbian"]
    for learning in (False, True):
        run_trial(agent, maze.vector_env(), {}, rng(), learning)
        assert agent.weights.any() == learning


def run(name, *settings):
    assert main(["train", *settings, f"run_dir={name}"]) == 0
    file = Path(name, "eval/metrics.json")
    return json.loads(file.read_text()) if file.exists() else None


def test_one_visit_is_enough_and_the_metrics_are_those_of_the_table():
    few = ["data.batch_size=4", "world.time_limit=8", "trainer.max_steps=2"]
    found = run("run", "experiment=watermaze_goal_cells", *few)
    assert found["directional/fixed/one_visit_directness"] > 0.9
    assert (
        found["directional/fixed/far_alignment"] > 0.9 > 0.1 > found["hebbian/fixed/far_alignment"]
    )
    means = pd.read_csv("run/eval/trials.csv").groupby(["condition", "trial"])["latency"].mean()
    assert found["hebbian/fixed/first_latency"] == pytest.approx(means["hebbian", 1])
    assert found["hebbian/fixed/one_visit_latency"] == pytest.approx(means["hebbian", 2])


def test_grid_agents_take_a_shortcut():
    found = run(
        "run", "experiment=grid_navigation", "data.batch_size=2", "probe.vectors.n_points=9"
    )
    assert found["look_ahead/vectors_right"] == 1 > found["one_module/vectors_right"]
    assert found["look_ahead/fixed/one_visit_latency"] < found["look_ahead/fixed/first_latency"]


def test_place_gives_way_to_response_and_each_lesion_leaves_the_other():
    found = run("run", "experiment=plus_maze", "data.batch_size=30")
    kept = ["intact/early_place", "intact/late_response"]
    kept += ["striatal_lesion/late_place", "hippocampal_lesion/late_response"]
    assert min(found[name] for name in kept) > 0.8


@pytest.mark.parametrize("model", ["foster", "brown_sharp", "blum_abbott"])
@pytest.mark.slow
def test_resumed_agents_equal_unbroken_ones(model):
    few = [f"model={model}", "world=water_maze_daily", "data.batch_size=2", "world.time_limit=4"]
    few += ["world.platform_radius=0.4", "evaluate=false"]
    run("whole", *few, "trainer.max_steps=6")
    run("half", *few, "trainer.max_steps=3")
    resume("half", "trainer.max_steps=6")
    whole, half = (cogmaps.load(name)[0] for name in ("whole", "half"))
    np.testing.assert_equal(whole.scores, half.scores)
    np.testing.assert_equal(whole.paths, half.paths)
    first = next(iter(whole.agents))
    np.testing.assert_equal(
        *(m.agents[first].directions(EAST[:, :2], rng()) for m in (whole, half))
    )


class Own(Agent):
    def __init__(self, memory):
        self.memory, self.net = memory, torch.nn.Linear(1, 1)

    def act(self, rows, observations, rng):
        return np.ones((len(rows), 2))

    def rest(self, observations, rewards, rng):
        self.knows, self.mean = True, observations.mean()
        self.memory["goal"] = [observations[:, :2], torch.ones(2)]


def test_whatever_a_user_s_agent_learns_is_saved_or_refused():
    maze, (first, second) = WaterMaze(time_limit=1), (Navigators({"a": Own({})}) for _ in "12")
    first.run_trial(maze, 0, rng())
    torch.save(first.state_dict(), "saved")
    second.load_state_dict(torch.load("saved", weights_only=True))
    a, b = first.agents["a"], second.agents["a"]
    assert (b.knows, b.mean, b.net.weight) == (True, a.mean, a.net.weight)
    assert list(map(type, b.memory["goal"])) == [np.ndarray, torch.Tensor]
    np.testing.assert_equal(b.memory["goal"][0], [[0.35, 0.35]])
    with pytest.raises(SettingError, match="changes its attribute memory"):
        Navigators({"a": Own(UserDict())}).run_trial(maze, 0, rng())


def test_an_agent_may_save_any_attribute_itself_and_keep_code_that_is_not_saved():
    class Careful(Own):
        def saved_state(self):
            return super().saved_state() | {"memory": dict(self.memory)}

        def restore_state(self, state):
            super().restore_state(state | {"memory": UserDict(state["memory"])})

    first, second = (Navigators({"a": Careful(UserDict())}) for _ in "12")
    first.agents["a"].policy = lambda x: x
    first.run_trial(WaterMaze(time_limit=1), 0, rng())
    torch.save(first.state_dict(), "saved")
    second.load_state_dict(torch.load("saved", weights_only=True))
    memory = second.agents["a"].memory
    assert type(memory) is UserDict
    np.testing.assert_equal(memory["goal"][0], [[0.35, 0.35]])
