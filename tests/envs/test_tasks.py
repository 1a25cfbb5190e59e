import numpy as np
import pytest

from envs.errors import WorldError
from envs.tasks.cyclic import Loop, NBack, Recall, Torus
from envs.tasks.prefrontal import Cue, DelayLoop, Sequence
from envs.tasks.task import UNKNOWN

MOVES = {"next": (1, 0), "forward": (1, 0), "back": (-1, 0), "stay": (0, 0)}
MOVES |= {"east": (1, 0), "north": (0, 1), "west": (-1, 0), "south": (0, -1)}


def trials(task, n=20):
    batch = task.trials(n, np.random.default_rng(0))
    return zip(*(x.tolist() for x in batch.columns), strict=True)


@pytest.mark.parametrize(
    ("task", "size"),
    [(Recall(6, 10), (6, 1)), (Loop(5, 10), (5, 1)), (Loop(2, 3), (2, 1)), (Torus(3, 10), (3, 3))],
)
def test_targets_and_slots_are_what_a_walker_with_a_notebook_knows(task, size):
    for symbols, actions, targets, positions, slots in trials(task):
        notebook, here = {}, np.zeros(2, int)
        for t, symbol in enumerate(symbols):
            here = (here + (MOVES[task.spec.actions[actions[t]]] if t else 0)) % size
            assert targets[t] == notebook.get(tuple(here), UNKNOWN)
            assert notebook.setdefault(tuple(here), symbol) == symbol
            assert positions[t] == np.ravel_multi_index(here, size)
            assert slots[t] == [
                notebook.get(tuple((here - k) % size), UNKNOWN) for k in np.ndindex(size)
            ]
        assert len(symbols) == 7 * np.prod(size)


def test_a_loop_s_moves_repeat_and_its_stays_do_not_and_both_ways_occur_when_two_long():
    actions = Loop(2, 10).sample(300, 200, np.random.default_rng(0)).inputs.actions[:, 1:].numpy()
    repeats = [(actions[:, 1:] == k)[actions[:, :-1] == k].mean() for k in range(3)]
    assert repeats == pytest.approx([0.6 + 0.4 / 3, 0.6 + 0.4 / 3, 1 / 3], abs=0.015)


def test_n_back():
    for symbols, _, targets, _, slots in trials(NBack(4, 10)):
        assert targets == [UNKNOWN] * 4 + symbols[:-4]
        assert slots[9] == symbols[9:5:-1]


@pytest.mark.parametrize("shared", [False, True])
def test_a_delay_loop_repeats_one_lap_of_distinct_items(shared):
    lengths = set()
    for symbols, _, targets, positions, slots in trials(DelayLoop(3, 10, (2, 4), shared), 50):
        shown = [t for t, symbol in enumerate(symbols) if symbol != 10]
        lap, gaps = shown[3], np.diff(shown[:4])
        assert len({symbols[t] for t in shown[:3]}) == 3
        assert symbols[lap:] == symbols[:-lap]
        assert targets == [UNKNOWN] * (lap + 1) + symbols[lap + 1 :]
        assert len(set(gaps)) == 1 or not shared
        for t in range(len(symbols)):
            past = [symbols[s] for s in shown if s <= t]
            assert (slots[t], positions[t]) == ([*past[::-1], -1, -1][:3], (len(past) - 1) % 3)
        lengths |= set(gaps)
    assert (lengths, len(symbols)) == ({3, 4, 5}, 7 * 3 * 4)


def test_a_sequence_is_recalled_in_order_and_a_cue_picks_its_colour():
    for symbols, _, targets, _, _ in trials(Sequence(3, 6)):
        assert (len(set(symbols[:3])), symbols[3:], targets) == (3, [6] * 3, [-1] * 3 + symbols[:3])
    for (top, bottom, cue, blank), _, targets, _, slots in trials(Cue(4)):
        assert (targets, blank) == ([-1, -1, -1, {4: top, 5: bottom}[cue]], 6)
        assert slots[:2] == [[top, UNKNOWN], [top, bottom]]
    with pytest.raises(WorldError, match="4 steps, not 9"):
        Cue(4).sample(1, 9, np.random.default_rng(0))
