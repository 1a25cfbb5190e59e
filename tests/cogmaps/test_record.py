"""Recording a run on a path, against tensors built by hand."""

import re

import numpy as np
import pytest
import torch

import cogmaps
from cogmaps.api.paths import arena_path, graph_path
from envs.arenas.arena import Arena
from envs.batch import ArenaInputs, FloorInputs, Inputs
from envs.graph import Edge, Node, build_graph

pytestmark = pytest.mark.filterwarnings("ignore:the model is told where it is only at the start")
BRIEF = ("trainer.max_steps=2", "trainer.accelerator=cpu", "data.batch_size=2", "evaluate=false")


@pytest.fixture(scope="module")
def in_arena(tmp_path_factory):
    folder = f"run_dir={tmp_path_factory.mktemp('runs') / 'arena'}"
    return cogmaps.train("experiment=rnn_distance", "model.n_units=8", folder, *BRIEF)


@pytest.fixture(scope="module")
def on_graph(finished_run):
    return cogmaps.Run.open(finished_run)


def circle(run, n_rows):
    angles = np.arange(n_rows) * run.world.source.mean_step / 0.5
    return 0.5 * np.column_stack([np.cos(angles), np.sin(angles)])


def by_hand(run, xy, silence=None, observations=None):
    moves = torch.tensor(np.diff(xy, axis=0), dtype=torch.float32)[None]
    headings = torch.atan2(moves[..., 1], moves[..., 0])
    cues = torch.zeros(1, len(xy) - 1, 3)
    cues[0, 0] = torch.tensor([*xy[0], headings[0, 0]])
    turns = (headings.diff(prepend=headings[:, :1]) + np.pi) % (2 * np.pi) - np.pi
    inputs = ArenaInputs(moves, headings, turns, cues, torch.tensor([True]))
    if observations is not None:
        inputs = FloorInputs(**inputs._asdict(), observations=torch.tensor(observations)[None])
    with torch.no_grad():
        return run.model(inputs, run.model.initial_state(1), silence).layers["g"][0].numpy()


def same(a, b):
    np.testing.assert_allclose(a, b, atol=2e-5)


def test_every_cue_lies_inside_a_periodic_box():
    run = cogmaps.train("model=rnn_distance", "world=box_periodic", "model.n_units=8", *BRIEF)
    xy = np.column_stack([1 + run.world.source.mean_step * np.arange(19), np.zeros(19)])
    wrapped = run.world.arena.wrap(xy)
    assert wrapped[9, 0] < 0
    same(run.record(wrapped, cue_every=9)["g"].activity[10:], by_hand(run, wrapped[9:]))


def test_rows_have_their_own_dwell_and_a_gap_is_refused(in_arena):
    time = in_arena.world.source.dt * np.array([0, 1, 2, 4, 6])
    session = in_arena.record(circle(in_arena, 5), time=time)["g"]
    np.testing.assert_allclose(session.dwell / time[1], [1, 1, 1.5, 2, 2])
    with pytest.raises(cogmaps.UserError, match="gap of 30 s after row 3"):
        in_arena.record(circle(in_arena, 5), time=[*time[:4], time[3] + 30])


def test_each_row_is_the_activity_at_that_position(in_arena):
    xy = circle(in_arena, 300)  # more than one pass
    with pytest.warns(UserWarning, match="add cue_every=9"):
        session = in_arena.record(path=xy)["g"]
    assert session.activity.shape == (300, 8)
    same(session.activity[1:], by_hand(in_arena, xy))
    same(session.activity[0], by_hand(in_arena, xy[[0, 0]])[0])
    np.testing.assert_array_equal(session.positions, xy)
    assert session.behaviour["predictions"].shape == xy.shape


def test_a_cue_starts_the_model_afresh(in_arena):
    xy = circle(in_arena, 24)
    pieces = [by_hand(in_arena, xy[first : first + 10]) for first in (0, 9, 18)]
    same(in_arena.record(xy, cue_every=9)["g"].activity[1:], np.concatenate(pieces))


def test_a_path_with_its_own_clock_is_put_on_the_models(in_arena):
    step, dt = in_arena.world.source.mean_step, in_arena.world.source.dt
    line = np.outer(np.arange(9), [0.6 * step, 0.8 * step])
    whole = in_arena.record(line)["g"].activity
    same(in_arena.record(line[::2], dt=2 * dt)["g"].activity, whole[::2])
    rows = np.array([0, 1, 4, 5, 8])
    same(in_arena.record(line[rows], time=100 + dt * rows)["g"].activity, whole[rows])
    with pytest.warns(UserWarning, match="a step on average"):
        in_arena.record(line, dt=5 * dt)


def test_silenced_units_are_lost_to_the_others_too(in_arena):
    xy = circle(in_arena, 9)
    intact = in_arena.record(xy)["g"].activity
    mask = np.arange(8) == intact.sum(axis=0).argmax()
    lesioned = in_arena.record(xy, silence={"g": np.flatnonzero(mask).tolist()})["g"].activity
    same(lesioned[1:], by_hand(in_arena, xy, {"g": torch.tensor(mask)}))
    same(lesioned, in_arena.record(xy, silence={"g": mask})["g"].activity)
    assert not lesioned[:, mask].any()
    assert not np.allclose(lesioned[:, ~mask], intact[:, ~mask])
    same(in_arena.record(xy, silence={"g": []})["g"].activity, intact)


def test_a_model_that_sees_the_floor_walks_on_one_floor():
    run = cogmaps.train("experiment=tem_t_arena", "data.chunk_length=8", *BRIEF)
    out = circle(run, 20)
    xy = np.concatenate([out, out[-2::-1]])
    session = run.record(xy)["g"]
    seen = session.behaviour["observations"]
    assert seen.tolist() == seen[::-1].tolist()
    assert len(set(seen)) > 1
    same(session.activity[1:], by_hand(run, xy, observations=seen[1:]))
    assert run.record(out[:5])["g"].behaviour["observations"].tolist() == seen[:5].tolist()
    with pytest.raises(cogmaps.UserError, match="sees the floor"):
        run.record(xy, cue_every=5)


@pytest.mark.parametrize("which", ["in_arena", "on_graph"])
def test_a_fresh_walk_depends_on_its_seed_alone(request, which):
    run = request.getfixturevalue(which)
    first, again, other = (run.record(length=50, seed=seed)["g"] for seed in (0, 0, 1))
    assert first.activity.shape == (50, run.layers["g"])
    np.testing.assert_array_equal(first.activity, again.activity)
    assert not np.array_equal(first.behaviour["positions"], other.behaviour["positions"])


def test_nodes_or_actions_give_the_activity_of_that_walk(on_graph):
    graph, actions = on_graph.world.largest, on_graph.world.spec.actions
    walk = on_graph.record(length=40)["g"].behaviour
    nodes, taken = walk["nodes"], walk["actions"]
    sessions = on_graph.record([graph.names[node] for node in nodes])
    seen = sessions["g"].behaviour["observations"]
    assert len({*zip(nodes, seen, strict=True)}) == len(set(nodes))
    inputs = Inputs(torch.tensor(seen)[None], torch.tensor(taken)[None], torch.tensor([True]))
    with torch.no_grad():
        layers = on_graph.model(inputs, on_graph.model.initial_state(1)).layers
    by_actions = on_graph.record(actions=[actions[k] for k in taken[1:]], start=nodes[0])
    for name, activity in layers.items():
        same(sessions[name].activity, activity[0])
        same(by_actions[name].activity, activity[0])
    same(on_graph.record(nodes)["g"].activity, layers["g"][0])


XY = [[0, 0], [0.1, 0]]


@pytest.mark.parametrize(
    ("which", "arguments", "words"),
    [
        ("in_arena", {"path": [[0, 0], [50, 0]]}, "leaves the arena at row 1"),
        ("in_arena", {"path": [[0, 0], [np.nan, 0]]}, "NaN"),
        ("in_arena", {"path": np.zeros((2, 5))}, "rows of x and y"),
        ("in_arena", {"path": XY, "time": [1, 1]}, "time must rise"),
        ("in_arena", {"path": XY, "time": [0, 1], "dt": 1}, "not both"),
        ("in_arena", {"path": XY, "length": 5}, "length does not apply"),
        ("in_arena", {"actions": ["north"]}, "actions does not apply in an arena"),
        ("in_arena", {"length": 2.5}, "whole number"),
        ("in_arena", {"silence": {"p": [0]}}, "no layer p"),
        ("in_arena", {"silence": {"g": [8]}}, "no unit 8"),
        ("in_arena", {"silence": {"g": [-1]}}, "no unit -1"),
        ("in_arena", {"silence": {"g": [0.5]}}, "whole numbers"),
        ("in_arena", {"silence": {"g": [True]}}, "has 8 units"),
        ("in_arena", {"silence": {"g": [0, 1] * 4}}, "look like a mask"),
        ("on_graph", {"path": [0, 18]}, "no edge leads"),
        ("on_graph", {"path": [0, 99]}, "no node 99"),
        ("on_graph", {"path": ["nest", "nest"]}, "no node called 'nest'"),
        ("on_graph", {"path": XY}, "a list of nodes"),
        ("on_graph", {"actions": [0]}, "need a first node"),
        ("on_graph", {"actions": [0] * 9, "start": 0}, "no edge leads"),
        ("on_graph", {"path": [0, 1], "dt": 1}, "dt does not apply on a graph"),
    ],
)
def test_what_cannot_be_recorded_is_refused(request, which, arguments, words):
    with pytest.raises(cogmaps.UserError, match=re.escape(words)):
        request.getfixturevalue(which).record(**arguments)


def test_walls_stop_a_path_and_a_periodic_edge_does_not():
    walled = Arena("rectangle", (2, 2), [[(0, -1), (0, 0.5)]])
    with pytest.raises(cogmaps.UserError, match="wall between rows 1 and 2"):
        arena_path(walled, [[-0.2, 0], [-0.1, 0], [0, 0], [0.1, 0]])
    torus = Arena("rectangle", (2, 2), periodic=True)
    same(arena_path(torus, [[0.9, 0], [-0.9, 0]]), [[0.9, 0], [1.1, 0]])


def test_two_actions_between_two_nodes_must_be_told_apart():
    edges = [Edge("a", "walk", "b"), Edge("a", "swim", "b"), Edge("b", "walk", "a")]
    graph = build_graph({"a": Node(), "b": Node()}, edges)
    with pytest.raises(cogmaps.UserError, match="several edges lead"):
        graph_path(graph, graph.actions, ["a", "b"], None, None)
    (edge,) = graph_path(graph, graph.actions, ["a", "b"], ["walk"], None)
    assert graph.actions[graph.action[edge]] == "walk"
