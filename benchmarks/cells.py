"""Time and memory of the cell analysis. Run it on a quiet machine.

python benchmarks/cells.py
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import ndimage

from analysis.grids import symmetry
from cogmaps.cli import main as cogmaps
from cogmaps.store.provenance import peak_memory_mb

N_UNITS, HERTZ = 100, 50


def write_session(folder: Path, minutes: int) -> int:
    """Grid cells of about 2 Hz on a smooth path with head direction, as CSV. Counts the spikes."""
    rng, n = np.random.default_rng(0), minutes * 60 * HERTZ
    velocity = ndimage.gaussian_filter1d(rng.normal(size=(n, 2)), 25, axis=0)
    xy = abs((np.cumsum(0.004 * velocity / velocity.std(), axis=0) + 1) % 2 - 1)
    clock, heading = np.arange(n) / HERTZ, np.arctan2(velocity[:, 1], velocity[:, 0])
    columns = {"time": clock, "x": xy[:, 0], "y": xy[:, 1], "head_direction": heading}
    pd.DataFrame(columns).to_csv(folder / "pos.csv", index=False, float_format="%.4f")
    waves = 18 * np.array([[1, 0.5, -0.5], [0, 3**0.5 / 2, 3**0.5 / 2]])
    trains = []
    for unit in range(N_UNITS):
        rate = 4 * np.cos((xy - rng.random(2)) @ waves).sum(axis=1).clip(0)
        trains.append(pd.DataFrame({"unit": unit, "time": clock[rng.random(n) < rate / HERTZ]}))
    pd.concat(trains).to_csv(folder / "spikes.csv", index=False, float_format="%.4f")
    return sum(map(len, trains))


def main() -> int:
    maps = ndimage.gaussian_filter(np.random.default_rng(0).random((512, 50, 50)), (0, 2, 2))
    began = time.perf_counter()
    symmetry(maps)
    print(
        f"grid scores of 512 maps of 50 x 50: {(time.perf_counter() - began) / 0.512:.2f} ms a map"
    )
    for minutes in (20, 200):
        with tempfile.TemporaryDirectory() as folder:
            n_spikes = write_session(Path(folder), minutes)
            files = [
                f"recording.positions={folder}/pos.csv",
                f"recording.spikes={folder}/spikes.csv",
            ]
            began = time.perf_counter()
            if status := cogmaps(["evaluate", *files, f"out={folder}/out"]):
                return status
        print(
            f"{N_UNITS} units, {minutes} minutes, {n_spikes:,} spikes, 200 shuffles: "
            f"{time.perf_counter() - began:.0f} s, {peak_memory_mb()} MB"
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())
