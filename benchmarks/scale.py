"""Updates a second and peak memory for each model, at its usual sizes and at ten times each, on
whatever device is present. CSCG has a benchmark of its own, and conditioning and the classical
models set their own sizes. Run it on a quiet machine.

python benchmarks/scale.py [MODEL ...] [KEY=VALUE ...]
"""

import sys
from typing import Any

import torch
from hydra.utils import get_class
from timing import measure

from cogmaps.config import catalogue
from cogmaps.config.overrides import compose_config
from cogmaps.store.provenance import processor

UPDATES = 20
LEFT_OUT = ("cscg.", "pred_ae.model.", "classic.")
WORLDS = {
    "graph": (["world.sides=[7]"], ["world.sides=[21]"]),  # hexagons of 127 and 1,261 nodes
    "task": (["world=loop"], ["world=loop", "world.size=50"]),
    "arena": (["world=box"], ["world=box", "world.size=[7,7]"]),
}


def cases(model: str) -> dict[str, tuple[list[str], int]]:
    """Settings and the number of updates, enough for a long walk to fill its memory."""
    config = compose_config([f"model={model}"])
    kind: Any = get_class(config.model._target_)
    usual, larger = WORLDS[kind.world_kinds[0]]
    chunks = 10 * max(config.data.walk_chunks)
    long_walks = f"data.walk_chunks=[{chunks},{chunks}]"
    return {
        "usual": (usual, UPDATES),
        "10 x batch": ([*usual, f"data.batch_size={10 * config.data.batch_size}"], UPDATES // 2),
        "10 x walk": ([*usual, long_walks], min(max(chunks, UPDATES), 100)),
        "10 x world": (larger, UPDATES),
    }


def main() -> None:
    given = [word for word in sys.argv[1:] if "=" in word]
    models = [word for word in sys.argv[1:] if "=" not in word] or [
        name
        for name in catalogue.options("model")
        if not compose_config([f"model={name}"]).model._target_.startswith(LEFT_OUT)
    ]
    full_size = ["data.growth_steps=0", "data.walk_change_steps=0"]
    print(torch.cuda.get_device_name() if torch.cuda.is_available() else processor())
    print(f"{'model':<22}{'size':<12}{'updates/s':>10}{'host GB':>9}{'GPU GB':>8}")
    for model in models:
        for name, (settings, n_updates) in cases(model).items():
            timing = measure([f"model={model}", *full_size, *settings, *given], n_updates)
            speed = len(timing.updates) / sum(timing.updates)
            host, gpu = timing.memory_mb[-1] / 1e3, timing.gpu_memory_mb / 1e3
            print(f"{model:<22}{name:<12}{speed:10.1f}{host:9.2f}{gpu:8.2f}", flush=True)


if __name__ == "__main__":
    main()
