"""Which worlds a shipped model fits, read from its class's source: torch is slow to import."""

import ast
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cogmaps.config import catalogue

READ = ("kind", "world_kinds")  # of a world's class, and of a model's


def kind_of(world: str) -> str:
    return str(_class_of("world", world).kind)


def kinds_fitting(model: str) -> tuple[str, ...]:
    return tuple(_class_of("model", model).world_kinds)


def _class_of(group: str, name: str) -> Any:
    content = catalogue.options(group)[name].content
    if target := content.get(group, content).get("_target_"):
        module, _, cls = target.rpartition(".")
        return _outline(module, cls)
    parents = [x for x in content["defaults"] if isinstance(x, str) and x != "_self_"]
    return _class_of(group, parents[-1])


@cache
def _outline(module: str, name: str) -> type | None:
    """A class with only the `READ` attributes of the real one, and outlines for its bases. So
    Python itself settles what is inherited. None for a class from a library."""
    for node in _statements(module):
        if isinstance(node, ast.ImportFrom) and node.module:
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    return _outline(node.module, alias.name)
        elif isinstance(node, ast.ClassDef) and node.name == name:
            named = (getattr(base, "value", base) for base in node.bases)  # Base, of Base[T]
            bases = (_outline(module, base.id) for base in named if isinstance(base, ast.Name))
            own = {
                key: ast.literal_eval(line.value)
                for line in node.body
                if isinstance(line, ast.Assign | ast.AnnAssign) and line.value
                if (key := ast.unparse(line).partition(" ")[0].rstrip(":")) in READ
            }
            return type(name, tuple(filter(None, bases)), own)
    return None


@cache
def _statements(module: str) -> list[ast.stmt]:
    """Finding it a package at a time runs no package's __init__.py."""
    top, *inner = module.split(".")
    is_ours = top in ("cogmaps", "envs", *catalogue.families())
    spec = find_spec(top) if is_ours else None
    for part in inner:
        spec = spec and PathFinder.find_spec(part, spec.submodule_search_locations)
    return ast.parse(Path(spec.origin).read_bytes()).body if spec and spec.origin else []
