"""The share of training time that goes to making batches. Run it on a quiet machine.

python benchmarks/batches.py [EXPERIMENT ...]
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

from cogmaps import jobs
from cogmaps.configuring import new_config
from cogmaps.overrides import compose_config, parse, to_dict
from envs.batch import Batch
from envs.stream import batches

UPDATES = 500
LIMIT = 0.1


def measure(experiment: str) -> tuple[float, float]:
    """Seconds in the batch stream and in all of training, with the schedule's growth in scale."""
    arguments = [f"experiment={experiment}", "trainer.progress_bar=false"]
    values = to_dict(compose_config(arguments))
    del values["run_dir"], values["evaluate"]
    config = new_config(values, parse(arguments), None)
    config.data.growth_steps = config.data.growth_steps * UPDATES // config.trainer.max_steps
    config.trainer.max_steps = UPDATES
    spans: list[tuple[float, float]] = []

    def timed(*args: Any) -> Iterator[Batch]:
        stream = batches(*args)
        while True:
            began = time.perf_counter()
            batch = next(stream)
            spans.append((began, time.perf_counter()))
            yield batch

    with tempfile.TemporaryDirectory() as folder, patch("cogmaps.training.module.batches", timed):
        jobs.train(config, Path(folder), then_evaluate=False)
    return sum(end - began for began, end in spans), spans[-1][1] - spans[0][0]


def main() -> int:
    names = sys.argv[1:] or ["tem_t_hex", "tem_t_square", "tem_t_family_tree", "tem_t_line"]
    print(f"{'experiment':<20}{'batch ms':>10}{'update ms':>11}{'share':>8}")
    shares = []
    for name in names:
        making, total = measure(name)
        shares.append(making / total)
        batch_ms, update_ms = 1e3 * making / UPDATES, 1e3 * total / UPDATES
        print(f"{name:<20}{batch_ms:10.2f}{update_ms:11.1f}{shares[-1]:8.1%}")
    return int(max(shares) >= LIMIT)


if __name__ == "__main__":
    sys.exit(main())
