"""The configs that ship with cogmaps, read without Hydra or torch."""

from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import yaml


class Entry(NamedTuple):
    summary: str  # the file's first line of comment
    content: dict[str, Any]


@cache
def options(group: str) -> dict[str, Entry]:
    entries = {}
    for file in sorted((resources.files("configs") / group).iterdir(), key=lambda f: f.name):
        if file.name.endswith(".yaml"):
            text = file.read_text(encoding="utf-8")
            comments = [line[2:] for line in text.splitlines() if line.startswith("# ")]
            summary = next(line for line in comments if not line.startswith("@package"))
            entries[file.name.removesuffix(".yaml")] = Entry(summary, yaml.safe_load(text))
    return entries


def known_targets(group: str) -> set[str]:
    """The classes that a stored run may name in `group` without the user's word."""

    def within(node: dict[str, Any]) -> set[str]:
        nested = (within(child) for child in node.values() if isinstance(child, dict))
        return set().union(*nested) | ({node["_target_"]} if "_target_" in node else set())

    return set().union(*(within(entry.content) for entry in options(group).values()))
