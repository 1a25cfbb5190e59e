"""Updates a second of the slot networks at published sizes. Run it on a quiet machine.

python benchmarks/slots.py
"""

from timing import measure

from cogmaps.store.provenance import processor

EPISODIC = "model._target_=slot_wm.networks.EpisodicMemory"
CASES = {
    "working, regular": [],
    "working, group": ["model.transition=group", "model.activation=linear"],
    "episodic, regular": [EPISODIC],
}


def main() -> None:
    print(f"{processor()}. 128 units, batch 128, a loop of 4, 28 steps")
    print(f"{'':<20}{'threads':>8}{'updates/s':>11}")
    for name, settings in CASES.items():
        for threads in (1, 2):
            common = ["model=slots_paper", "world=loop", "world.size=4", "trainer.accelerator=cpu"]
            timing = measure([*common, *settings, f"trainer.threads={threads}"], 30)
            print(f"{name:<20}{threads:>8}{1 / timing.median:>11.1f}", flush=True)


if __name__ == "__main__":
    main()
