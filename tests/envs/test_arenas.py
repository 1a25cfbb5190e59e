import numpy as np
import pytest
import shapely
import torch
from scipy import special, stats

from envs.arenas.arena import Arena
from envs.arenas.foraging import Motion
from envs.arenas.replay import Replay, Stretch
from envs.arenas.targets import Coordinates, HeadDirectionCells, PlaceCells
from envs.arenas.world import ArenaWorld, OpenField
from envs.errors import WorldError
from envs.schedule import Schedule
from envs.stream import batches

L_ROOM = [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]
WALLS = [[(1, 0), (1, 0.6)], [(0.3, 1.2), (0.6, 1.2), (0.6, 1.5), (0.3, 1.2)]]
ARENAS = {
    "box": {"size": (2, 1)},
    "circle": {"outline": "circle", "size": (1.5, 1.5)},
    "l_room": {"outline": L_ROOM, "walls": WALLS},
    "wedge": {"outline": [(0, 0), (3, 0), (3, 0.6)]},
    "periodic": {"size": (2, 1), "periodic": True},
}


def rng(seed=0):
    return np.random.default_rng(seed)


def path_of(walks):
    """(walk, 1 + time, xy), as a model and a probe get it: in float32."""
    return torch.cat([walks.inputs.cues[:, :1, :2], walks.truth.positions], dim=1).double().numpy()


@pytest.mark.parametrize("name", ARENAS)
@pytest.mark.parametrize(("dt", "rest"), [(0.005, 0), (0.02, 0.5), (0.3, 0)])
def test_mean_speed_is_the_setting_and_moves_add_up_to_the_path(name, dt, rest):
    world = OpenField(**ARENAS[name], motion=Motion(dt=dt, speed=0.4, rest=rest))
    walks = world.sample(100, 500, rng())
    path, moves = path_of(walks), walks.inputs.moves.double().numpy()
    steps = world.arena.distances(path[:, 1:], path[:, :-1])
    assert steps.mean() / dt == pytest.approx(0.4, rel=0.02)
    assert (steps == 0).mean() == pytest.approx(rest, abs=0.01)
    assert world.arena.distances(path[:, :1] + moves.cumsum(axis=1), path[:, 1:]).max() < 1e-5


def test_speeds_and_turns_alone_rebuild_the_path():
    walks = OpenField(L_ROOM, walls=WALLS, motion=Motion(rest=0.3)).sample(20, 300, rng())
    moves, headings, turns, cues, _ = (x.double().numpy() for x in walks.inputs)
    facing = np.exp(1j * (cues[:, :1, 2] + turns.cumsum(axis=1)))
    np.testing.assert_allclose(facing, np.exp(1j * headings), atol=1e-4)
    np.testing.assert_allclose(np.linalg.norm(moves, axis=-1) * facing, moves @ [1, 1j], atol=1e-5)
    assert not cues[:, 1:].any()


@pytest.mark.parametrize("dt", [0.01, 0.1])
def test_heading_diffuses_at_one_rate_whatever_the_time_step(dt):
    world = OpenField(**ARENAS["periodic"], motion=Motion(dt=dt, turning=0.5))
    walks = world.sample(3000, round(1 / dt), rng())
    assert walks.inputs.turns.sum(dim=1).std() == pytest.approx(0.5, rel=0.05)
    lengths = walks.inputs.moves.norm(dim=-1).ravel() / (1.024 * dt * np.sqrt(2 / np.pi))
    assert stats.kstest(lengths, "rayleigh").statistic < 0.01


@pytest.mark.parametrize("wall_zone", [0, 0.1])
def test_no_fast_step_crosses_a_wall_of_an_l_shaped_room(wall_zone):
    world = OpenField(L_ROOM, walls=WALLS, motion=Motion(speed=15, wall_zone=wall_zone))
    path = path_of(world.sample(100, 1000, rng()))
    steps = shapely.linestrings(np.stack([path[:, :-1], path[:, 1:]], axis=2).reshape(-1, 2, 2))
    walls = shapely.MultiLineString([[*L_ROOM, L_ROOM[0]], *WALLS])
    shapely.prepare(walls)
    assert len(steps) == 100_000
    assert not shapely.intersects(walls, steps).any()
    floor = shapely.Polygon(L_ROOM, holes=[WALLS[1]])
    assert shapely.contains_xy(floor, *path.reshape(-1, 2).T).all()


def test_an_arena_s_batches_resume_and_continue_their_walks():
    world, schedule = OpenField(size=(1, 1)), Schedule(3, 4, walk_chunks=(2, 2))
    stream = batches(world, schedule, seed=1)
    first, second = next(stream), next(stream)
    resumed = next(batches(world, schedule, seed=1, start=1))
    torch.testing.assert_close(resumed.columns, second.columns, rtol=0, atol=0)
    arrived = first.truth.positions[:, -1] + second.inputs.moves[:, 0]
    torch.testing.assert_close(arrived, second.truth.positions[:, 0])
    assert not second.inputs.resets.any()
    assert not second.inputs.cues.any()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"outline": [(0, 0), (1, 1), (1, 0), (0, 1)]}, r"crosses itself at \(0.5, 0.5\)"),
        ({"outline": [(0, 0), (1, 1), (2, 2)]}, "encloses nothing"),
        ({"outline": []}, "encloses nothing"),
        ({"outline": L_ROOM, "size": (1, 1)}, "world.size=null"),
        ({"outline": "circle"}, "needs a size"),
        ({"outline": L_ROOM, "walls": [[(0.5, 1.8), (1.8, 0.5)]]}, "wall 1 .* leaves the arena"),
        ({"outline": L_ROOM, "periodic": True}, "only a rectangle"),
        ({"size": (1000, 1)}, "under 1%"),
        ({"outline": L_ROOM, "motion": Motion(start=(1.5, 1.5))}, "not on the open floor"),
        ({"size": (1, 1), "motion": Motion(speed=100)}, "too long"),
        ({"outline": [(np.cos(a), np.sin(a)) for a in np.linspace(0, 6, 1001)]}, "limit of 1,000"),
    ],
)
def test_an_impossible_arena_is_named(settings, message):
    with pytest.raises(WorldError, match=message):
        OpenField(**settings)


def circling(seconds=60.0, radius=0.4):
    """At 0.2 a second, tracked at 50 Hz."""
    time = np.arange(0, seconds, 0.02)
    angle = 0.2 * time / radius
    return Stretch(time, radius * np.column_stack([np.cos(angle), np.sin(angle)]))


def test_a_gap_in_a_track_gives_no_speed_spike_and_no_walk_spans_a_long_one():
    time, xy = circling()
    kept = (time <= 10) | (time >= 10.36)
    stretches = [Stretch(time[kept], xy[kept]), Stretch(time + 100, -xy)]
    arena = Arena(size=(1, 1))
    replay = Replay(arena, stretches, dt=0.02, speed=None, fit=False)
    world = ArenaWorld(arena, replay, None)
    for paths in (replay.draw(500, 200, rng()), replay.session(10**6, 7, rng())):
        speeds = world.batch(paths).inputs.moves.norm(dim=-1) / 0.02
        np.testing.assert_allclose(speeds, 0.2, rtol=0.01)
    with pytest.raises(WorldError, match="longest unbroken stretch"):
        replay.draw(1, 3000, rng())


def test_a_track_is_fitted_paced_and_cut_into_pieces_that_share_no_step():
    time, xy = circling()
    arena = Arena("circle", (2, 2))
    replay = Replay(arena, [Stretch(time, 100 * xy + 7)], dt=0.1, speed=0.5, fit=True)
    pieces = replay.session(10**6, 9, rng()).positions
    np.testing.assert_allclose(np.linalg.norm(pieces, axis=-1), 1, atol=0.003)
    np.testing.assert_allclose(np.linalg.norm(np.diff(pieces, axis=1), axis=-1), 0.05, rtol=0.01)
    np.testing.assert_array_equal(pieces[1:, 0], pieces[:-1, -1])
    assert len(pieces) == replay.longest // 9


def test_a_track_outside_its_arena_or_through_a_wall_is_refused():
    with pytest.raises(WorldError, match=r"leaves its arena.* first at 0 s, at \(0.4, 0\)"):
        Replay(Arena(size=(0.7, 1)), [circling()], 0.02, None, fit=False)
    with pytest.raises(WorldError, match="through an inner wall"):
        Replay(Arena(size=(1, 1), walls=[[(0, 0), (0, 0.5)]]), [circling()], 0.02, None, False)


def test_place_cell_centres_cover_an_oblong_box_to_all_four_edges():
    torch.manual_seed(0)
    centres = PlaceCells(Arena(size=(2, 1)), 512, 0.12, None).centres.numpy()
    np.testing.assert_allclose([centres.min(0), centres.max(0)], [[-1, -0.5], [1, 0.5]], atol=0.03)
    assert (abs(centres) < [1, 0.5]).all()


@pytest.mark.parametrize("periodic", [False, True])
def test_place_codes_follow_their_equations(periodic):
    torch.manual_seed(0)
    arena = Arena(size=(2, 1), periodic=periodic)
    xy, cells = arena.sample(50, rng()), PlaceCells(arena, 200, 0.12, 2.0).double()
    copies = [(2 * i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)] if periodic else [(0, 0)]
    offsets = xy[:, None, None] - cells.centres.numpy()[:, None] - np.array(copies)
    squared = (offsets**2).sum(axis=-1).min(axis=-1)
    centre, surround = (special.softmax(-squared / (k * 0.12**2), axis=1) for k in (2, 4))
    q = centre - surround - (centre - surround).min(axis=1, keepdims=True)
    np.testing.assert_allclose(cells(torch.tensor(xy)), q / q.sum(1, keepdims=True), atol=1e-12)
    cells.surround = None
    np.testing.assert_allclose(cells(torch.tensor(xy)), centre, atol=1e-12)
    located = cells.locate(torch.tensor(centre)).numpy()
    np.testing.assert_allclose(cells.best_located(torch.tensor(xy)), located)
    assert arena.distances(located, xy).max() < 0.15


def test_a_perfect_output_of_the_published_cells_is_4_2_cm_out():
    torch.manual_seed(0)
    arena = Arena(size=(2.2, 2.2))
    cells, xy = PlaceCells(arena, 512, 0.12, 2.0), torch.tensor(arena.sample(5000, rng())).float()
    assert (cells.locate(cells(xy)) - xy).norm(dim=1).mean() == pytest.approx(0.042, abs=0.003)
    assert cells.loss(cells(xy).clamp(min=1e-30).log(), cells(xy)) == pytest.approx(6.145, abs=0.01)
    assert cells.loss(1e4 * torch.randn(5000, 512), cells(xy)).isfinite()


def test_coordinates_and_head_direction_cells():
    code, corners = Coordinates(Arena(L_ROOM)), torch.tensor([[0.0, 0.0], [2.0, 1.0]])
    assert code(corners).tolist() == [[-1, -1], [1, 0]]
    assert torch.equal(code.locate(code(corners)), corners)
    cells = HeadDirectionCells(12, 20)
    assert cells(cells.preferred - 2 * np.pi).argmax(dim=1).tolist() == list(range(12))
