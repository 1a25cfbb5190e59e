"""One TEM update at the published size, fast against plain. Run it on a quiet machine.

python benchmarks/hebbian.py
"""

from timing import measure

from cogmaps.store.provenance import processor

PUBLISHED = ["model=tem_paper", "world=square_small", "trainer.accelerator=cpu"]
PUBLISHED += ["data.chunk_length=20"]  # as in torch_tem
UPDATES = {"fast": 250, "low_rank": 20, "plain": 10}


def main() -> None:
    print(f"{processor()}. Batch 16, chunk 20, 400 place units, both memories")
    print(f"{'implementation':<16}{'threads':>8}{'update ms':>11}{'peak GB':>9}")
    for implementation, n_updates in UPDATES.items():
        for threads in (1, 2):
            own = [f"model.implementation={implementation}", f"trainer.threads={threads}"]
            timing = measure([*PUBLISHED, *own], n_updates)
            early, peak = (timing.memory_mb[i] / 1e3 for i in (n_updates // 10, -1))
            print(
                f"{implementation:<16}{threads:>8}{1e3 * timing.median:>11.0f}{peak:>9.2f}"
                f"  after {20 * n_updates:,} steps; {early:.2f} after a tenth of them",
                flush=True,
            )


if __name__ == "__main__":
    main()
