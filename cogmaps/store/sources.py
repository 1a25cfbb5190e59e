"""Digests of the code that a run's figures depend on."""

import ast
import importlib.util
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from cogmaps.config import catalogue
from cogmaps.config.overrides import flatten
from cogmaps.files import WORLD_FILES, digest, named_files
from cogmaps.store.provenance import version

CORE = ("analysis", "cogmaps", "envs")  # every run depends on these
# The core's libraries that compute. A new version of any other changes no figure.
LIBRARIES = (
    *("gymnasium", "lightning", "networkx", "numba", "numpy", "pandas", "scikit-learn"),
    *("scipy", "shapely", "torch"),
)


def own_targets(values: Mapping[str, Any]) -> dict[str, str]:
    """Section -> class, for the classes in a config that do not ship with cogmaps."""
    shipped = set().union(*map(catalogue.known_targets, ("model", "world", "probe")))
    return {key: target for key, target in _targets(values).items() if target not in shipped}


def code_digests(values: Mapping[str, Any]) -> dict[str, str]:
    """Of the core, and of each section whose class is outside it. Nothing is imported."""
    digests, own = {"cogmaps": _digest("cogmaps")}, own_targets(values)
    copied = [f"world.{key}" for key in WORLD_FILES]  # these are part of the run's folder
    settings = {key: value for key, value in flatten(values).items() if key not in copied}
    for section, target in _targets(values).items():
        if (package := target.partition(".")[0]) not in CORE:
            given = [x for key, x in settings.items() if key.startswith(f"{section}.")]
            files = named_files(given) if section in own else []
            digests[section] = digest(_digest(package), *files)[:8]
    return digests


def combined(digests: Mapping[str, str]) -> str:
    return digest(repr(sorted(digests.items())))[:8]


def _targets(values: Mapping[str, Any]) -> dict[str, str]:
    return {
        key.removesuffix("._target_"): str(target)
        for key, target in flatten(values).items()
        if key.endswith("._target_")
    }


@cache
def _digest(package: str) -> str:
    """Once in a process, which goes on running the code that it imported whatever is edited."""
    if package in CORE:
        files, libraries = [file for name in CORE for file in _files(name)], list(LIBRARIES)
    else:
        files, libraries = _with_imports(package)
    described = [*map(version, libraries), *(file.name for file in files)]
    return digest(repr(described), *files)[:8]


def _with_imports(package: str) -> tuple[list[Path], list[str]]:
    """The files of a package and of all that it imports, and the installed libraries among them."""
    families = {target.partition(".")[0] for target in catalogue.known_targets("model")}
    names, files, libraries = [package], list[Path](), []
    for name in names:  # which grows
        found = _files(name, but_libraries=name not in (package, *families))
        libraries += [] if found else [name]
        files += found
        imported = set().union(*map(_imported, found))
        names += sorted(imported - {*names, *CORE, *sys.stdlib_module_names})
    return files, libraries


def _files(name: str, but_libraries: bool = False) -> list[Path]:
    try:
        spec = importlib.util.find_spec(name) if name.isidentifier() else None
    except ValueError:
        spec = None
    if spec is None:
        return []  # building it will say so
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    if but_libraries and all({"site-packages", "dist-packages"} & {*p.parts} for p in places):
        return []
    if spec.submodule_search_locations is None:
        return places
    # An editor's backups and a notebook's checkpoints are hidden, and are never imported.
    return sorted(
        file
        for folder in places
        for file in folder.rglob("*.py")
        if not any(part.startswith(".") for part in file.relative_to(folder).parts)
    )


def _imported(file: Path) -> set[str]:
    names = set()
    with suppress(OSError, SyntaxError, ValueError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.add(node.module)
    return {name.partition(".")[0] for name in names}
