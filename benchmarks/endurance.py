"""Peak memory along 20,000 updates of a small run, with its logging and checkpoints.

python benchmarks/endurance.py [MODEL ...]
"""

import sys

from timing import measure

UPDATES = 20_000
SMALL = ["data.batch_size=2", "data.chunk_length=8", "data.walk_chunks=[1,8]"]
SMALL += ["data.growth_steps=0", "data.walk_change_steps=0"]
LIMIT = 1.03


def main() -> int:
    growths = []
    for model in sys.argv[1:] or ["tem_t", "tem"]:
        memory = measure([f"model={model}", *SMALL], UPDATES).memory_mb
        along = {step: memory[step - 1] for step in (2_000, 5_000, 10_000, 15_000, UPDATES)}
        print(model, *(f"{mb} MB at {step:,}" for step, mb in along.items()), sep="; ")
        growths.append(along[UPDATES] / along[5_000])
    return int(max(growths) > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
