"""Seconds and peak memory for the SR of a 100 x 100 room: its training, and then its eigenvectors.
Run it on a quiet machine.

python benchmarks/successor.py
"""

import tempfile
import time
from pathlib import Path

import cogmaps
from classic.predictive.successor import Successor
from cogmaps.cli import main as command
from cogmaps.store.provenance import peak_memory_mb

SETTINGS = ["experiment=sr_open_field", "world.sides=[100]", "data.batch_size=1000"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        command(["train", *SETTINGS, "evaluate=false", f"run_dir={folder}"])
        trained, model = time.perf_counter(), cogmaps.load(Path(folder))[0]
    assert isinstance(model, Successor)
    loaded = time.perf_counter()
    n_nodes, n = model.layers()["eigenvectors"].shape
    print(f"training: {trained - began:.1f} s")
    print(f"{n} eigenvectors of {n_nodes:,} nodes: {time.perf_counter() - loaded:.1f} s")
    print(f"peak memory: {peak_memory_mb() / 1e3:.2f} GB")


if __name__ == "__main__":
    main()
