import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cogmaps import catalogue
from cogmaps.cli import main
from cogmaps.errors import UserError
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
        np.testing.assert_allclose(load()[0].heading, angle, atol=1e-9)


@pytest.mark.parametrize("linear", [False, True])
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


def test_a_real_session_has_its_grid_cells(real):
    names = {"time": "post", "x": "posx", "y": "posy", "spike_time": "cellTS"}
    stem = "sargolini2006_session/10073-17010302"
    cells = real(f"{stem}_POS.mat", spikes=f"{stem}_T*.mat", **names)
    for unit, spacing, bits in [("T3C1", 53, 1.02), ("T3C3", 55, 0.85)]:
        assert "grid" in cells.loc[unit, "type"]
        assert cells.loc[unit, "grid_spacing"] == pytest.approx(spacing, rel=0.1)
        assert cells.loc[unit, "spatial_information"] == pytest.approx(bits, abs=0.02)
    assert "grid" not in cells.loc["T3C4", "type"]


@pytest.mark.parametrize(
    ("name", "spacing", "length"),
    [
        ("11207-21060503_t8c1", 67, 0.49),
        ("11343-08120502_t8c2", 44, 0.32),
        ("11084-10030502_t4c1", None, 0.61),
    ],
)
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
