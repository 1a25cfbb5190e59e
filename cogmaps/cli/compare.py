"""`cogmaps compare`."""

from argparse import Namespace
from pathlib import Path

from cogmaps.errors import UserError
from cogmaps.reporting.claims import headlines, show
from cogmaps.store.ownership import starts_with
from cogmaps.store.run_folder import RunFolder, find_runs, new_folder


def run(options: Namespace) -> int:
    runs: dict[Path, RunFolder] = {}
    recordings: dict[Path, Path] = {}
    for path in (folder.expanduser() for folder in options.folders):
        is_of_a_model = starts_with(path / "metrics.json", rb'\{\s+"step": ')
        if (path / "recording.yaml").exists() and not is_of_a_model:
            recordings[path.resolve()] = path
        elif found := list(find_runs(path)):
            runs |= {folder.path.resolve(): folder for folder in found}
        elif (path / "metrics.json").exists():
            raise UserError(f"{path} is an evaluation. Name its run's folder")
        elif str(path).startswith(("out=", "trust=")):
            raise UserError(f"{path} is no folder. Write --{str(path).replace('=', ' ', 1)}")
        else:
            raise UserError(f"{path} holds no run, sweep or evaluated recording. Check the path")
    out = options.out.expanduser() if options.out else new_folder("comparison")

    from cogmaps.reporting.comparing.job import compare

    groups, left_out = compare(list(runs.values()), list(recordings.values()), out, options.trust)
    for group in groups:
        means = group.intervals["mean"].dropna()
        names = headlines(list(means.index), group.runs[0].claimed)
        shown = ", ".join(f"{name} {show(means[name])}" for name in names)
        print(f"group {group.label} (n = {len(group.runs)})  {shown}")
        for reason in group.unlike.values():
            print(f"  not comparable: {reason}")
    for line in left_out:
        print(f"left out: {line}")
    print(f"comparison: {out / 'comparison.html'} and comparison.csv")
    return 0
