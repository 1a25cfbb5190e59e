"""`cogmaps list`."""

from argparse import Namespace

from cogmaps.config import catalogue


def run(_: Namespace) -> int:
    for group in ("model", "world", "experiment", "trainer", "sweep"):
        print(f"{group}s")
        for name, entry in catalogue.options(group).items():
            print(f"  {name:<26} {entry.summary}")
    return 0
