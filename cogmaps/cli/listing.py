"""`cogmaps list`."""

import textwrap
from argparse import Namespace

from cogmaps.config import catalogue
from cogmaps.config.fitting import kind_of, kinds_fitting
from cogmaps.errors import UserError, suggest

GROUPS = ("model", "world", "probe", "experiment", "sweep", "trainer")
SHARED = "shared"


def run(options: Namespace) -> int:
    families = sorted(catalogue.families(), key=lambda family: family == SHARED)
    if options.family is not None:
        if options.family not in families:
            hint = suggest(options.family, families)
            raise UserError(f"there is no family called {options.family!r}. {hint}")
        families = [options.family]
    kinds: set[str] = set()
    for family in families:
        print(f"{family} (what several families use)" if family == SHARED else family)
        for group in GROUPS:
            entries = catalogue.options(group).items()
            own = {name: entry for name, entry in entries if (entry.family or SHARED) == family}
            if own:
                print(f"  {group}s")
            for name, entry in own.items():
                more = f" Kind: {kind_of(name)}." if group == "world" else ""
                if group == "model":
                    kinds.update(fitting := kinds_fitting(name))
                    more = f" Fits {' and '.join(fitting)} worlds."
                print(f"    {name:<28} {entry.summary}{more}")
        print()
    if kinds:
        print("The worlds of each kind that these models fit")
    for kind in sorted(kinds):
        names = ", ".join(name for name in catalogue.options("world") if kind_of(name) == kind)
        print(textwrap.fill(names, 100, initial_indent=f"  {kind}: ", subsequent_indent=" " * 6))
    return 0
