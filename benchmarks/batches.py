"""The share of training time that goes to making batches. Run it on a quiet machine.

python benchmarks/batches.py [EXPERIMENT ...]
"""

import sys

from timing import measure

from cogmaps.config.overrides import compose_config

UPDATES = 500
LIMIT = 0.1


def main() -> int:
    names = sys.argv[1:] or ["tem_t_hex", "tem_t_square", "tem_t_family_tree", "tem_t_line"]
    print(f"{'experiment':<20}{'batch ms':>10}{'update ms':>11}{'share':>8}")
    shares = []
    for name in names:
        config = compose_config([f"experiment={name}"])
        growth = config.data.growth_steps * UPDATES // config.trainer.max_steps  # kept in scale
        timing = measure([f"experiment={name}", f"data.growth_steps={growth}"], UPDATES)
        batch_ms, update_ms = (1e3 * sum(x) / UPDATES for x in (timing.making, timing.updates))
        shares.append(batch_ms / update_ms)
        print(f"{name:<20}{batch_ms:10.2f}{update_ms:11.1f}{shares[-1]:8.1%}")
    return int(max(shares) >= LIMIT)


if __name__ == "__main__":
    sys.exit(main())
