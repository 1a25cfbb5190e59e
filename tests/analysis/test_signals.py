"""Spikes, counts, calcium and rates, on any clock, and what is dropped from a path."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal

from analysis.behaviour import simulation
from analysis.behaviour.tracking import clean_track, heading_from
from analysis.cells import cell_table
from analysis.session import arena_session


@pytest.fixture(scope="module")
def rat():
    """A path, and the tuning and counts of a grid, a place and a head-direction cell."""
    rng = np.random.default_rng(0)
    path = simulation.forage(1, 15, rng)
    tuning = [simulation.lattice(path, rng, 0.45), simulation.scattered(path, rng, 1)]
    tuning = np.transpose([*tuning, simulation.head_direction(path, rng)])
    return path, tuning, simulation.spike_counts(tuning, 15, rng)


def session_of(path, **given):
    return arena_session(path.time, path.xy, heading=path.heading, **given)


def test_binned_spikes_give_the_table_of_their_spike_times(rat):
    path, _, counts = rat
    path = path._replace(xy=np.where(np.arange(len(counts))[:, None] % 97, path.xy, np.nan))
    trains = [np.repeat(path.time, own.astype(int)) for own in counts.T]
    timed, dropped = session_of(path, spikes=trains)
    expected = cell_table(timed, 20)
    assert expected["type"].tolist() == ["grid", "place", "head_direction"]
    for activity in (counts, counts / simulation.FRAME):
        session, own = session_of(path, activity=activity)
        assert session.signal == "spikes"
        assert own["untracked_spikes"] == pytest.approx(dropped["untracked_spikes"], abs=10)
        columns = ["type", "grid_score", "spatial_information", "mean_rate", "stability"]
        pd.testing.assert_frame_equal(
            cell_table(session, 20)[columns], expected[columns], atol=0.02
        )


@pytest.mark.parametrize("form", ["dF/F", "raw", "z-scored", "deconvolved", "noisy", "drifting"])
def test_calcium_in_any_form_keeps_its_cell_types(rat, form):
    path, _, counts = rat
    rng = np.random.default_rng(0)
    traces = simulation.fluorescence(2 * counts, rng)
    activity = {
        "dF/F": traces,
        "raw": np.rint(900 + 100 * traces),
        "z-scored": (traces - traces.mean(axis=0)) / traces.std(axis=0),
        "noisy": traces + rng.normal(0, 0.6, traces.shape),
        "drifting": traces + (8 * np.exp(-path.time / 2000) + np.sin(path.time / 90))[:, None],
        "deconvolved": counts * rng.lognormal(0, 0.3, counts.shape),
    }[form]
    session, _ = session_of(path, activity=activity)
    assert session.signal == "calcium"
    assert cell_table(session, 40)["type"].tolist() == ["grid", "place", "head_direction"]


def test_a_networks_rates_are_taken_as_they_are(rat):
    path, tuning, _ = rat
    lagging = signal.lfilter([0.5], [1, -0.5], tuning, axis=0)
    for rates in (tuning, np.tanh(3 * tuning - 1), 1.0 * (tuning > 0.5), lagging):
        session, dropped = session_of(path, activity=rates)
        assert (session.signal, any(dropped.values())) == ("rates", False)
        np.testing.assert_allclose(session.counts / session.dwell[:, None], rates, atol=1e-9)
    assert session_of(path, activity=tuning, signal="calcium")[0].signal == "calcium"


@pytest.mark.parametrize("frame", [0.013, 0.11])
def test_activity_on_its_own_clock_is_averaged_over_each_sample(rat, frame):
    path, time = rat[0], np.arange(100, 500, frame)
    session, dropped = session_of(path, activity=time, activity_time=time)
    covered = path.time[(path.time > 99.99 - frame / 2) & (path.time < time[-1] + frame / 2)]
    assert dropped["unrecorded_samples"] == pytest.approx(len(path.time) - len(covered), abs=1)
    rates = session.counts[:, 0] / session.dwell
    np.testing.assert_allclose(rates[:9000], covered[:9000], atol=0.04 + frame / 2)

    counts = np.random.default_rng(0).poisson(5 * frame, (len(time), 2))
    session, _ = session_of(path, activity=counts, activity_time=time, min_speed=0)
    np.testing.assert_allclose(session.counts.sum(axis=0), counts.sum(axis=0), atol=2)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"activity": np.ones((1100, 2))}, "1,000 times"),
        ({"activity": np.ones((2, 1000))}, r"\(frame, unit\)"),
        ({"activity": np.ones((1000, 2, 2))}, r"\(frame, unit\)"),
        ({"activity": np.ones((1000, 2)) * [1, np.nan]}, "number 2"),
        ({"activity": np.ones(50), "activity_time": 900 + np.arange(50)}, "one clock"),
        ({"activity": np.ones(100), "activity_time": np.arange(100) % 50}, "starts again"),
        ({"activity": np.full(1000, 0.3), "signal": "spikes"}, "whole counts"),
        ({"activity": np.ones(1000), "signal": "voltage"}, "voltage"),
        ({"spikes": np.arange(5.0)}, "for each unit"),
        ({"spikes": [[1.0]], "heading": np.zeros(1100)}, "heading has the shape"),
        ({"spikes": [[1.0]], "objects": np.zeros(1000)}, "objects has the shape"),
        ({"spikes": [[1.0]], "positions": np.zeros(2000)}, "a time for each sample"),
        ({"spikes": [[1.0]], "positions": np.zeros((2, 1000))}, "a time for each sample"),
        ({"spikes": [[1.0]], "positions": np.zeros((1000, 3))}, "a time for each sample"),
    ],
)
def test_arrays_of_unequal_length_or_the_wrong_shape_are_refused(rat, given, message):
    with pytest.raises(ValueError, match=message):
        arena_session(**{"time": rat[0].time[:1000], "positions": rat[0].xy[:1000]} | given)


@pytest.mark.parametrize("from_one_point", [False, True])
@pytest.mark.parametrize("interval", [0.02, 1])
def test_trials_joined_end_to_end_are_no_glitches(from_one_point, interval):
    rng = np.random.default_rng(0)
    starts = rng.random((300, 1, 2)) * (not from_one_point)
    courses = np.exp(2j * np.pi * rng.random((300, 1))) * np.arange(20) * 0.01
    xy = (starts + np.stack([courses.real, courses.imag], axis=-1)).reshape(-1, 2)
    track = clean_track(interval * np.arange(len(xy)), xy)
    assert not any(track.dropped.values())
    assert (
        np.mean(abs(track.speed * interval / 0.01 - 1) < 0.01) > 0.9
    )  # a few joins look like steps


def test_short_trials_among_long_ones_are_kept():
    rng = np.random.default_rng(0)
    trials = [
        rng.random(2) + 0.002 * np.outer(range(n), rng.normal(size=2)) for n in [20, 100] * 60
    ]
    xy = np.concatenate(trials)
    assert clean_track(0.02 * np.arange(len(xy)), xy).dropped["glitch"] == 0


def test_spikes_in_frames_that_another_unit_lacks_are_counted_as_dropped(rat):
    path, counts = rat[0], rat[2].copy()
    counts[:6000, 0] = np.nan
    session, dropped = session_of(path, activity=counts, min_speed=0)
    assert dropped["unrecorded_samples"] == 6000
    assert dropped["untracked_spikes"] == np.nansum(counts[:6000])
    assert session.counts.sum() == pytest.approx(counts[6000:].sum())


def test_positions_in_coarse_steps_get_a_bin_for_each_step(rat):
    path, tuning, _ = rat
    session, _ = arena_session(path.time, np.floor(12 * path.xy), activity=tuning[:, :2])
    assert (session.maps().shape, session.space.bin_size) == ((2, 12, 12), 1)
    assert cell_table(session, 0)["type"].tolist() == ["grid", "place"]


def test_a_field_on_a_background_rate_is_a_place_field_and_a_stripe_is_none(rat):
    path, tuning, _ = rat
    rates = np.transpose([2 + 10 * tuning[:, 1], 12 * np.exp(-((path.xy[:, 0] / 0.08) ** 2))])
    counts = np.random.default_rng(0).poisson(simulation.FRAME * rates)
    table = cell_table(session_of(path, activity=counts)[0], 40)
    assert table["type"].tolist() == ["place", "none"]
    assert table["field_length"][1] == pytest.approx(1, abs=0.05)


def test_one_zero_after_a_gap_is_a_glitch(rat):
    time, xy = rat[0].time, rat[0].xy + 3
    xy[500:600], xy[600] = np.nan, 0
    assert clean_track(time, xy).dropped["glitch"] == 1
    assert clean_track(time, xy).positions.min() > 2


@pytest.mark.parametrize("scale", [1, 100, 345])
def test_immobility_is_left_out_in_any_unit_and_makes_no_speed_cell(rat, scale):
    path, rng = rat[0], np.random.default_rng(0)
    rates = np.transpose([np.where(path.speed < 0.01, 0.5, 12), 60 * path.speed])
    counts = rng.poisson(simulation.FRAME * rates)
    session, dropped = arena_session(path.time, scale * path.xy, activity=counts)
    assert 0.015 < session.speed.min() / scale < 0.03
    assert dropped["slow_samples"] > (path.speed < 0.01).sum()
    assert cell_table(session, 40)["type"].tolist() == ["none", "speed"]


@pytest.mark.parametrize("lost", [0.05, 0.8])
@pytest.mark.parametrize("placeholder", [(1023, 1023), (0, 0)])
def test_a_second_led_that_reads_a_placeholder_gives_no_heading(rat, lost, placeholder):
    path = rat[0]
    front = 400 * (path.xy + 0.5)
    behind = front - 20 * np.stack([np.cos(path.heading), np.sin(path.heading)], axis=1)
    is_lost = np.random.default_rng(0).random(len(front)) < lost
    behind[is_lost] = placeholder
    expected = np.where(is_lost, np.nan, np.angle(np.exp(1j * path.heading)))
    np.testing.assert_allclose(heading_from(front, behind), expected, atol=1e-9)
