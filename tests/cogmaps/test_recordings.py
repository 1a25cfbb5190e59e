import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis.behaviour import simulation
from cogmaps.cli import main
from cogmaps.config import catalogue
from cogmaps.errors import UserError
from cogmaps.recordings.account import SIGNALS
from cogmaps.recordings.sessions import load_recording
from cogmaps.recordings.settings import RecordingSettings

FILES = ["recording.positions=pos.csv", "recording.spikes=spikes.csv"]


def load(**changes):
    defaults = catalogue.options("recording")["default"].content
    files = {"positions": "pos.csv", "spikes": "spikes.csv"}
    recording, counts = load_recording(RecordingSettings(**defaults | files | changes))
    return recording.sessions[0]["neurons"], counts


def assert_same(a, b):
    assert list(a.names) == list(b.names)
    np.testing.assert_allclose(a.maps(), b.maps(), rtol=1e-6)


@pytest.fixture
def tables(forage, fire):
    time, xy, _ = forage(60)
    positions = pd.DataFrame({"time": time, "x": 100 * xy[:, 0], "y": 100 * xy[:, 1]}).round(3)
    trains = fire(time, [9 * xy[:, 0], 5 * xy[:, 1]])
    spikes = pd.concat(
        pd.DataFrame({"unit": name, "time": np.unique(train.round(5))})
        for name, train in zip(["007", "b"], trains, strict=True)
    )
    save(positions, spikes)
    return positions, spikes


def save(positions, spikes):
    positions.to_csv("pos.csv", index=False)
    spikes.to_csv("spikes.csv", index=False)


def test_what_the_readers_leave_out_is_counted_with_the_rest(tables):
    clean, _ = load()
    for file in (Path("pos.csv"), Path("spikes.csv")):
        text = file.read_text()
        file.write_text(text + text.split("\n", 1)[1] + "# exported twice\n")
    session, counts = load()
    assert_same(session, clean)
    assert counts["dropped/stray_rows"] == 2
    assert counts["dropped/repeated_samples"] == len(tables[0])
    assert counts["dropped/repeated_spikes"] == len(tables[1])


def test_milliseconds_are_named_and_then_read(tables):
    (positions, spikes), (clean, _) = tables, load()
    slow_positions, slow_spikes = (t.assign(time=1000 * t["time"]) for t in tables)
    save(positions, slow_spikes)
    with pytest.raises(UserError, match="look like milliseconds"):
        load()
    assert_same(load(spike_time_unit="ms")[0], clean)
    save(slow_positions, spikes)
    with pytest.raises(UserError, match="time_unit=ms"):
        load()
    assert_same(load(time_unit="ms")[0], clean)
    save(*(t.rename(columns={"time": "time_ms"}) for t in (slow_positions, slow_spikes)))
    assert_same(load()[0], clean)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda p, s: (p.assign(time=p["time"] + 5000), s), "one clock"),
        (lambda p, s: (p, s.assign(time=s["time"] / 1000)), "one clock"),
        (lambda p, s: (p, s.assign(time=(s["time"] * 30_000).round())), "recording.sample_rate"),
        (lambda p, s: (p.assign(time=p["time"] % 30.01), s), "two sessions"),
        (lambda p, s: (p.rename(columns={"time": "t"}), s), "recording.time=NAME"),
        (lambda p, s: (p.drop(columns="y"), s), "null on a linear track"),
        (lambda p, s: (p, s.rename(columns={"unit": "cell"})), "recording.unit=NAME"),
        (lambda p, s: (p.assign(x=p["x"].mask(p.index == 7, "oops")), s), "line 9 has x 'oops'"),
        (lambda p, s: (p.assign(x=np.nan), s), "lost"),
        (lambda p, s: (p.assign(x=1, y=1), s), "never changes"),
        (lambda p, s: (p, s[s["time"] < 35]), "one span"),
        (lambda p, s: (p.head(1), s), "100 or more"),
        (lambda p, s: (p, s.head(0)), "no units"),
        (lambda p, s: (p, s.assign(unit="")), "a spike has no unit"),
    ],
)
def test_a_doubtful_recording_gets_one_line_and_no_output(tables, refused, change, message):
    save(*change(*tables))
    assert message in refused("evaluate", *FILES, "out=out")
    assert not Path("out").exists()


def test_decimal_commas_between_commas_and_mistyped_settings_are_refused(tables, refused):
    assert "Did you mean recording.spikes?" in refused("evaluate", FILES[0], "recording.spike=s")
    assert "needs a model" in refused("evaluate", *FILES, "probe=accuracy")
    Path("pos.csv").write_text(Path("pos.csv").read_text().replace(".", ","))
    assert "more cells than the header" in refused("evaluate", *FILES)


def test_head_direction_comes_from_an_angle_or_two_leds(tables):
    positions, spikes = tables
    angle = np.linspace(-3, 3, len(positions))
    behind = {"x2": positions["x"] - np.cos(angle), "y2": positions["y"] - np.sin(angle)}
    for columns in ({"head_direction": angle}, behind):
        save(positions.assign(**columns), spikes)
        np.testing.assert_allclose(load(min_speed=0)[0].heading, angle, atol=1e-9)


@pytest.mark.parametrize("linear", [False, True])
@pytest.mark.slow
def test_two_recordings_give_a_report_with_remapping_and_names_as_text(forage, fire, linear):
    time, xy, _ = forage(1000)
    names = ["=1+1", "<script>$x^{$", *(f"巣{i}" for i in range(10))]
    rng, axes = np.random.default_rng(0), 1 if linear else 2
    for suffix in ("", "_b"):
        centres = rng.uniform(0.1, 0.9, (12, 1, 2))
        trains = fire(time, 20 * np.exp(-((xy - centres)[..., :axes] ** 2).sum(axis=-1) / 0.01))
        rows = [(name, t + 50) for name, train in zip(names, trains, strict=True) for t in train]
        spikes = pd.DataFrame([*rows, ("quiet", None)], columns=["unit", "time"])
        spikes.to_csv(f"spikes{suffix}.csv", index=False)
    positions = pd.DataFrame({"time": time + 50, "x": xy[:, 0], "y": xy[:, 1]})
    positions.loc[100:104, "x"] = None
    positions.to_csv("pos.csv", index=False)
    settings = ["recording.positions_b=pos.csv", "recording.spikes_b=spikes_b.csv", "out=out"]
    settings += ["probe.cells.n_shuffles=30", "probe.remapping.n_shuffles=30"]
    assert main(["evaluate", *FILES, *settings, *["recording.y=null"] * linear]) == 0

    cells = pd.read_csv("out/cells.csv").set_index("unit")
    assert {"'=1+1", "巣9"} <= set(cells.index)
    assert cells.loc["quiet", ["type", "mean_rate"]].tolist() == ["none", 0]
    assert cells.drop("quiet")["type"].str.contains("place").all()
    maps = np.load("out/maps.npz")["neurons"]
    np.testing.assert_allclose(np.nanmax(maps, axis=(1, 2)), cells["peak_rate"], rtol=1e-5)
    assert pd.read_csv("out/remapping.csv")["case"].tolist() == ["global"]
    metrics = json.loads(Path("out/metrics.json").read_text())
    assert metrics["neurons/decoding_error"] < 0.5 * metrics["shuffled/neurons/decoding_error"]
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "5 lost samples" in page
    assert page.count("<script>") == 1


def test_spike_times_from_bins_keep_their_repeats(tables):
    positions, spikes = tables
    save(positions, spikes.assign(time=(spikes["time"].clip(0) // 0.2 * 0.2).round(1)))
    _, counts = load(min_speed=0)
    assert (counts["spikes"], counts["dropped/repeated_spikes"]) == (len(spikes), 0)


@pytest.fixture
def mouse():
    """Saves a path, and gives the tuning of a grid cell and a place cell on it."""
    rng = np.random.default_rng(0)
    path = simulation.forage(1, 12, rng)
    pd.DataFrame({"time": path.time, "x": path.xy[:, 0], "y": path.xy[:, 1]}).to_csv("pos.csv")
    cells = [simulation.lattice(path, rng, 0.45), simulation.scattered(path, rng, 1)]
    return path, np.transpose(cells), rng


@pytest.mark.parametrize("signal", ["spikes", "calcium", "rates"])
@pytest.mark.slow
def test_activity_on_its_own_clock_gives_the_full_report(mouse, capsys, signal):
    path, values, rng = mouse
    if signal != "rates":
        values = simulation.spike_counts(values, 30, rng)
    if signal == "calcium":
        values = simulation.fluorescence(values, rng)
    frames = pd.DataFrame(values, columns=["a", "b"]).groupby(np.arange(len(values)) // 3).sum()
    frames.assign(time=path.time[1::3], lost=np.nan).to_csv("traces.csv", index=False)
    settings = ["recording.activity=traces.csv", "probe.cells.n_shuffles=30", "out=out"]
    assert main(["evaluate", FILES[0], *settings]) == 0

    cells = pd.read_csv("out/cells.csv")
    assert dict(zip(cells["unit"], cells["type"], strict=True)) == {"a": "grid", "b": "place"}
    assert pd.read_csv("out/modules.csv")["spacing"].item() == pytest.approx(0.45, rel=0.1)
    metrics = json.loads(Path("out/metrics.json").read_text())
    assert (metrics["dropped/empty_units"], metrics["neurons/n_modules"]) == (1, 1)
    assert metrics["neurons/decoding_error"] < metrics["shuffled/neurons/decoding_error"]
    meanings = json.loads(Path("out/definitions.json").read_text())
    assert all(meanings[name]["definition"] for name in metrics)
    printed = capsys.readouterr().out
    assert "units of each type: grid 1, place 1\n" in printed
    assert f"looks like {SIGNALS[signal]}" in printed
    assert "remapping measured nothing: it needs a second recording" in printed


@pytest.mark.slow
def test_two_sets_of_maps_give_remapping_and_nothing_that_needs_time():
    rng, (y, x) = np.random.default_rng(0), np.mgrid[:30, :40]
    centres = rng.uniform(4, 26, (2, 2, 15, 1, 1))
    maps = np.exp(-((x - centres[:, 0]) ** 2 + (y - centres[:, 1]) ** 2) / 20)
    np.savez("maps.npz", a=maps[0], dim=maps[0] / 3, other=maps[1])
    files = ["recording.maps=maps.npz", "recording.maps_b=maps.npz", "recording.maps_variable=a"]
    for second, case in [("a", "unchanged"), ("dim", "rate"), ("other", "global")]:
        settings = [f"recording.maps_variable_b={second}", "recording.bin_size=2.5", "out=out"]
        assert main(["evaluate", *files, *settings]) == 0
        assert pd.read_csv("out/remapping.csv")["case"].tolist() == [case]
    cells = pd.read_csv("out/cells.csv")
    assert set(cells["type"]) == {"place"}
    np.testing.assert_allclose(cells["peak_x"], 2.5 * (centres[0, 0].ravel() + 0.5), atol=1.3)
    assert cells.filter(regex="_p$|stability").isna().all(axis=None)
    assert "decoding" not in Path("out/metrics.json").read_text()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("maps=a.npy", "recording.bin_size=N"),
        ("maps=a.npy positions=pos.csv bin_size=1", "not both"),
        ("maps=a.npy maps_b=wide.npy bin_size=1", "same bins"),
        ("maps=a.npy maps_b=fewer.npy bin_size=1", "paired by their order"),
        ("maps_b=a.npy bin_size=1", "recording.maps is not set"),
        ("activity=late.csv", "recording.positions is not set"),
        ("positions=pos.csv spikes=spikes.csv activity=late.csv", "not both"),
        ("positions=pos.csv activity=late.csv positions_b=pos.csv", "activity_b is not set"),
        ("positions=pos.csv spikes=spikes.csv signal=calcium", "Leave it out"),
        ("positions=pos.csv activity=late.csv", "one clock"),
        ("positions=pos.csv activity=ms.csv", "activity_time_unit=ms"),
    ],
)
def test_files_that_do_not_belong_together_are_refused(tables, refused, settings, message):
    rng, time = np.random.default_rng(0), tables[0]["time"]
    for name, shape in {"a": (3, 9, 9), "wide": (3, 9, 12), "fewer": (2, 9, 9)}.items():
        np.save(name, rng.random(shape))
    for name, clock in {"late.csv": time + 45, "ms.csv": 1000 * time}.items():
        pd.DataFrame({"time": clock, "a": rng.random(len(time))}).to_csv(name, index=False)
    assert message in refused("evaluate", *(f"recording.{x}" for x in settings.split()), "out=out")
    assert not Path("out").exists()


def test_a_large_loss_is_told_in_the_terminal_and_at_the_top_of_the_report(tables, capsys):
    positions, spikes = tables
    settings = [*FILES, "recording.min_speed=0", "probe=cells", "probe.cells.n_shuffles=20"]
    for n_frozen in (0, 450):
        positions.loc[600 : 599 + n_frozen, ["x", "y"]] = positions.loc[600, ["x", "y"]].tolist()
        save(positions, spikes)
        assert main(["evaluate", *settings, "out=out"]) == 0
        top = Path("out/report.html").read_text(encoding="utf-8").partition("<h2")[0]
        for text in (capsys.readouterr().out, top):
            assert ("30% of the position samples were dropped: 450 frozen" in text) == bool(
                n_frozen
            )
            assert ("of the spikes were dropped" in text) == bool(n_frozen)


@pytest.fixture
def real():
    if "COGMAPS_RECORDINGS" not in os.environ:
        pytest.skip("set COGMAPS_RECORDINGS to the folder of Sargolini et al.'s (2006) cells")
    folder = Path(os.environ["COGMAPS_RECORDINGS"])

    def cells(positions, **settings):
        settings = {"positions": folder / positions} | settings
        if "spikes" in settings:
            settings["spikes"] = folder / settings["spikes"]
        arguments = [f"recording.{key}={value}" for key, value in settings.items()]
        assert main(["evaluate", *arguments, "probe=cells", "out=out"]) == 0
        return pd.read_csv("out/cells.csv").set_index("unit")

    return cells


@pytest.mark.slow
def test_a_real_session_has_its_grid_cells(real):
    names = {"time": "post", "x": "posx", "y": "posy", "spike_time": "cellTS"}
    stem = "sargolini2006_session/10073-17010302"
    cells = real(f"{stem}_POS.mat", spikes=f"{stem}_T*.mat", **names)
    for unit, spacing, bits in [("T3C1", 53, 1.02), ("T3C3", 55, 0.85)]:
        assert "grid" in cells.loc[unit, "type"]
        assert cells.loc[unit, "grid_spacing"] == pytest.approx(spacing, rel=0.1)
        assert cells.loc[unit, "spatial_information"] == pytest.approx(bits, abs=0.05)
    assert cells["type"].drop("T3C4").tolist() == ["grid"] * 7
    assert "grid" not in cells.loc["T3C4", "type"]


@pytest.mark.slow
def test_a_real_track_has_directional_place_cells(real):
    cells = real("nelpy_linear_track/pos.csv", spikes="nelpy_linear_track/spikes.csv")
    places = cells[cells["type"].str.contains("place")]
    assert len(places) >= 12
    assert (places["directionality_p"] < 0.05).mean() > 0.5
    assert cells["grid_score"].isna().all()


@pytest.mark.parametrize(
    ("name", "spacing", "length"),
    [
        ("11207-21060503_t8c1", 67, 0.49),
        ("11343-08120502_t8c2", 44, 0.32),
        ("11084-10030502_t4c1", None, 0.61),
    ],
)
@pytest.mark.slow
def test_real_cells_with_head_direction(real, name, spacing, length):
    cell = real(
        f"sargolini2006_two_led/{name}.mat", time="t", x="x1", y="y1", spike_time="ts"
    ).iloc[0]
    assert "head_direction" in cell["type"]
    assert cell["head_direction_score"] == pytest.approx(length, abs=0.02)
    assert ("grid" in cell["type"]) == (spacing is not None)
    if spacing:
        assert cell["grid_spacing"] == pytest.approx(spacing, rel=0.1)


def test_offset_arenas_are_refused_and_stated_bounds_count_toward_coverage(tables):
    tables[0].assign(x=tables[0]["x"] + 25).to_csv("moved.csv", index=False)
    with pytest.raises(UserError, match="same origin"):
        load(positions_b="moved.csv", spikes_b="spikes.csv")
    session, _ = load(bounds=[[0, 0], [200, 100]], bin_size=10)
    assert session.maps().shape == (2, 10, 20)
    assert (session.occupancy > 0).mean() <= 0.5


def test_a_reused_out_keeps_no_stale_result_and_loses_no_file_of_the_users(tables, refused):
    Path("cells.csv").write_text(Path("spikes.csv").read_text())
    assert "would overwrite" in refused("evaluate", FILES[0], "recording.spikes=cells.csv", "out=.")
    Path("cells.csv").unlink()
    second = ["recording.positions_b=pos.csv", "recording.spikes_b=spikes.csv"]
    for more in (second, []):
        settings = [*FILES, *more, "probe=remapping", "probe.remapping.n_shuffles=20", "out=."]
        assert main(["evaluate", *settings]) == 0
        assert Path("remapping.csv").exists() == bool(more)
    assert Path("spikes.csv").exists()
