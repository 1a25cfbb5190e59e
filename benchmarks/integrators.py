"""One update of Sorscher's RNN at its published batch. Run it on a quiet machine.

python benchmarks/integrators.py
"""

from timing import measure

from cogmaps.store.provenance import processor

UPDATES = {512: 40, 4096: 6}


def main() -> None:
    print(f"{processor()}. Batch 200, 20 steps, 512 place cells")
    print(f"{'units':>6}{'threads':>8}{'update s':>10}{'peak GB':>9}")
    for n_units, n_updates in UPDATES.items():
        for threads in (1, 2):
            own = [f"model.n_units={n_units}", f"trainer.threads={threads}"]
            timing = measure(
                ["experiment=rnn_place_paper", "trainer.accelerator=cpu", *own], n_updates
            )
            peak = timing.memory_mb[-1] / 1e3
            print(f"{n_units:>6}{threads:>8}{timing.median:>10.3f}{peak:>9.2f}", flush=True)


if __name__ == "__main__":
    main()
