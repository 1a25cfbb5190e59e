"""Eight short runs in turn and in parallel, on one thread each. Run it on a quiet machine.

python benchmarks/sweeps.py
"""

import os
import subprocess
import sys
import tempfile
import time

from cogmaps.store.provenance import processor

RUNS = ["seed=0,1,2,3,4,5,6,7", "trainer.max_steps=1000", "probe=accuracy"]
WANTED = 1.6


def seconds(*settings: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "cogmaps", "train", "-m", f"hydra.sweep.dir={folder}"]
        one_thread, began = os.environ | {"OMP_NUM_THREADS": "1"}, time.perf_counter()
        subprocess.run(
            [*command, *RUNS, *settings], env=one_thread, check=True, capture_output=True
        )
        return time.perf_counter() - began


def main() -> int:
    in_turn, parallel = seconds(), seconds("hydra/launcher=joblib")
    print(f"{processor()}: {in_turn:.0f} s in turn and {parallel:.0f} s in parallel")
    print(f"{in_turn / parallel:.2f} times as fast")
    return int(in_turn / parallel < WANTED)


if __name__ == "__main__":
    sys.exit(main())
