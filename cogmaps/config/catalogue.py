"""The configs that ship with cogmaps, read without Hydra or torch."""

from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import yaml

LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader  # C is ten times faster


class Entry(NamedTuple):
    family: str | None  # its folder under configs/; None for the trainer's and the like
    summary: str  # the file's first line of comment
    content: dict[str, Any]


@cache
def families() -> list[str]:
    """The folders of configs/ that are packages: one for each family, and `shared`."""
    folders = resources.files("configs").iterdir()
    return sorted(folder.name for folder in folders if (folder / "__init__.py").is_file())


@cache
def options(group: str) -> dict[str, Entry]:
    entries = {}
    for family in (None, *families()):
        folder = resources.files(f"configs.{family}" if family else "configs") / group
        for file in folder.iterdir() if folder.is_dir() else ():
            if file.name.endswith(".yaml"):
                text = file.read_text(encoding="utf-8")
                comments = [line[2:] for line in text.splitlines() if line.startswith("# ")]
                summary = next(line for line in comments if not line.startswith("@package"))
                name = file.name.removesuffix(".yaml")
                entries[name] = Entry(family, summary, yaml.load(text, LOADER))
    return dict(sorted(entries.items()))


def known_targets(group: str) -> set[str]:
    """The classes that a stored run may name in `group` without the user's word."""

    def within(node: dict[str, Any]) -> set[str]:
        nested = (within(child) for child in node.values() if isinstance(child, dict))
        return set().union(*nested) | ({node["_target_"]} if "_target_" in node else set())

    return set().union(*(within(entry.content) for entry in options(group).values()))
