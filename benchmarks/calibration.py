"""How often each kind of cell is found, and how often another kind is taken for it.

python benchmarks/calibration.py [--recordings DIR] [--seed 0] > docs/reference/calibration.md

DIR holds the folders lachance2025_mec and ratgps_ca1, which are not part of this repository.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from analysis.behaviour import simulation
from analysis.cell_types import TYPES, UNDETERMINED, has_type
from analysis.cells import cell_table
from analysis.session import arena_session, map_session

SPACINGS = (0.3, 0.4, 0.55, 0.8, 1.1, 1.5)  # metres
N_CELLS = 25  # of each spacing and of each other kind, in a session
N_SHUFFLES = 100
WIDEST = 0.6  # spacing over the arena's side, for an ordinary grid cell


@dataclass(frozen=True)
class Condition:
    side: float
    minutes: int
    peak_rate: int = 10
    is_round: bool = False
    signal: str = "spikes"

    def __str__(self) -> str:
        arena = f"{self.side:g} m {'circle' if self.is_round else 'box'}"
        calcium = ", as calcium" * (self.signal == "calcium")
        return f"{arena}, {self.minutes} min, {self.peak_rate} Hz{calcium}"


ORDINARY = [
    Condition(0.8, 10),
    Condition(1.0, 10),
    Condition(1.0, 20, 5),
    Condition(1.0, 20, 20, is_round=True),
    Condition(1.5, 20),
    Condition(1.8, 20, is_round=True),
    Condition(2.5, 40),
]
HARD = [
    Condition(1.0, 5),
    Condition(1.0, 10, 2),
    Condition(2.5, 15),
    Condition(1.0, 20, signal="calcium"),
]


def scored(condition: Condition, seed: int) -> pd.DataFrame:
    """The cell table of one simulated session under default settings, with what each cell is."""
    rng = np.random.default_rng([seed, [*ORDINARY, *HARD].index(condition)])
    path = simulation.forage(condition.side, condition.minutes, rng, condition.is_round)
    spacings = [s for s in SPACINGS if s <= condition.side for _ in range(N_CELLS)]
    kinds = [kind for kind in simulation.OTHER_KINDS for _ in range(N_CELLS)]
    tuning = [simulation.lattice(path, rng, s, rng.uniform(1, 1.3)) for s in spacings]
    tuning += [simulation.OTHER_KINDS[kind](path, rng) for kind in kinds]
    activity = simulation.spike_counts(np.transpose(tuning), condition.peak_rate, rng)
    if condition.signal == "calcium":
        activity = simulation.fluorescence(activity, rng)
    session, _ = arena_session(path.time, path.xy, activity=activity, heading=path.heading)
    with threadpool_limits(1):
        table = cell_table(session, N_SHUFFLES, seed=seed)
    print(condition, session.signal, file=sys.stderr)
    table["kind"] = ["grid"] * len(spacings) + kinds
    table["spacing"] = pd.Series(spacings)
    table.loc[table["spacing"] > WIDEST * condition.side + 1e-9, "kind"] = "coarse grid"
    return table.assign(condition=str(condition), is_ordinary=condition in ORDINARY)


def share(cells: pd.DataFrame, kind: str) -> float:
    return float(has_type(cells, kind).mean())


def by_condition(cells: pd.DataFrame) -> pd.DataFrame:
    def row(own: pd.DataFrame) -> dict[str, float]:
        found = {}
        for kind in ("grid", "place"):
            others = own[~own["kind"].isin([kind, "coarse grid"])]
            found[f"{kind} cells found"] = share(own[own["kind"] == kind], kind)
            found[f"others typed {kind}"] = share(others, kind)
        return found

    return pd.DataFrame({k: row(own) for k, own in cells.groupby("condition", sort=False)}).T


def by_kind(cells: pd.DataFrame) -> pd.DataFrame:
    types = [kind for kind in (*TYPES, UNDETERMINED) if kind != "object_vector"]
    groups = cells.groupby("kind", sort=False)
    return pd.DataFrame({k: {kind: share(own, kind) for kind in types} for k, own in groups}).T


def by_spacing(cells: pd.DataFrame) -> pd.DataFrame:
    """The share that is typed grid and has its spacing measured to within 10%."""
    is_near = (cells["grid_spacing"] / cells["spacing"] - 1).abs() < 0.1
    cells = cells.assign(found=has_type(cells, "grid") & is_near)
    table = cells.pivot_table("found", "condition", "spacing", sort=False).sort_index(axis=1)
    return table.rename(columns=lambda spacing: f"{100 * spacing:.0f} cm")


def lachance(folder: Path) -> dict[str, float]:
    grids, others = (np.load(folder / f"active_{kind}.npz") for kind in ("grid", "spatial"))
    ours, rest = (cell_table(map_session(z["baseline"], 2.5)) for z in (grids, others))
    theirs = pd.read_csv(folder / "active_grid_values.csv").query("session == '1.2m s1'")
    is_grid = has_type(ours, "grid")
    ratios = (ours["grid_spacing"] / theirs["field spacing"].to_numpy())[is_grid]
    return {
        "n_grids": len(ours),
        "found": is_grid.sum(),
        "undetermined": has_type(ours, UNDETERMINED).sum(),
        "n_others": len(rest),
        "others_found": has_type(rest, "grid").sum(),
        "score_r": ours["grid_score"].corr(pd.Series(theirs["gridness"].to_numpy())),
        "found_score": np.median(theirs["gridness"].to_numpy()[is_grid]),
        "missed_score": np.median(theirs["gridness"].to_numpy()[~is_grid]),
        "spacing_near": ((ratios - 1).abs() < 0.1).sum(),
        "spacing_ratio": ratios.median(),
    }


def ratgps(folder: Path) -> dict[str, dict[str, float]]:
    rats = {}
    for file in sorted(folder.glob("*_pos.dat")):
        xy, counts = np.loadtxt(file), np.loadtxt(str(file).replace("_pos.dat", "_feat.dat"))
        session = partial(arena_session, 0.2 * np.arange(len(xy)), xy, activity=counts)
        table, with_rests = cell_table(session()[0]), cell_table(session(min_speed=0)[0], 20)
        rats[file.name.partition("_")[0]] = {
            "n_units": len(table),
            "place": has_type(table, "place").sum(),
            "grid": has_type(table, "grid").sum(),
            "bits": table["spatial_information"].median(),
            "all_bits": with_rests["spatial_information"].median(),
        }
    return rats


def markdown(table: pd.DataFrame, corner: str) -> str:
    rows = [[corner, *table.columns], ["---"] * (1 + table.shape[1])]
    rows += [[k, *("" if np.isnan(x) else f"{x:.0%}" for x in row)] for k, row in table.iterrows()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recordings", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        cells = pd.concat(pool.map(partial(scored, seed=options.seed), [*ORDINARY, *HARD]))
    ordinary, folder = cells[cells["is_ordinary"]], options.recordings
    template = Path(__file__).with_suffix(".md.j2").read_text(encoding="utf-8")
    page = jinja2.Template(template, trim_blocks=True, undefined=jinja2.StrictUndefined).render(
        seed=options.seed,
        n_cells=N_CELLS,
        n_shuffles=N_SHUFFLES,
        ordinary=markdown(by_condition(ordinary), "Session"),
        hard=markdown(by_condition(cells[~cells["is_ordinary"]]), "Session"),
        kinds=markdown(by_kind(ordinary), "The cell is"),
        spacings=markdown(by_spacing(cells), "Session"),
        lachance=folder and lachance(folder / "lachance2025_mec"),
        ratgps=folder and ratgps(folder / "ratgps_ca1"),
    )
    print(page.rstrip())


if __name__ == "__main__":
    main()
