"""Digests of the code behind a run's model, and behind any class of the user's own."""

import ast
import importlib.util
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from cogmaps import catalogue
from cogmaps.files import digest
from cogmaps.overrides import flatten


def own_targets(values: Mapping[str, Any]) -> dict[str, str]:
    """Section -> class, for the classes in a config that do not ship with cogmaps."""
    shipped = set().union(*map(catalogue.known_targets, ("model", "world", "probe")))
    return {
        key.removesuffix("._target_"): str(target)
        for key, target in flatten(values).items()
        if key.endswith("._target_") and target not in shipped
    }


def code_digests(values: Mapping[str, Any]) -> dict[str, str]:
    """By section. Nothing is imported."""
    targets = {"model": str(values["model"].get("_target_"))} | own_targets(values)
    return {key: _digest(target) for key, target in targets.items()}


@cache
def _digest(target: str) -> str:
    """Once in a process, which goes on running the code that it imported whatever is edited."""
    return digest("", *_files(target))[:8]


def _files(target: str) -> list[Path]:
    """All of a package; for a lone file, itself and what it imports from beside it."""
    top = target.partition(".")[0]
    spec = importlib.util.find_spec(top) if top.isidentifier() else None
    if spec is None:
        return []  # building it will say so
    folders = [Path(folder) for folder in spec.submodule_search_locations or ()]
    files = [] if folders else [Path(spec.origin or "")]
    for file in files:  # which grows
        for name in sorted(_imported(file)):
            folders += [file.with_name(name)]
            beside = file.with_name(f"{name}.py")
            files += [beside] if beside.is_file() and beside not in files else []
    return files + sorted({file for folder in folders for file in folder.rglob("*.py")})


def _imported(file: Path) -> set[str]:
    names = set()
    with suppress(OSError, SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module:
                names.add(node.module)
    return {name.partition(".")[0] for name in names}
