"""A graph as a table with a row for each edge."""

import difflib
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from envs.errors import WorldError
from envs.graph import MAX_EDGES, MAX_NODES, Edge, Graph, Node, build_graph
from envs.io.table import KEEP_ALL, Table, check_spelling
from envs.io.text import natural_order

REQUIRED = ("source", "action", "target")
OF_SOURCE = ("symbol", "reward", "place", "x", "y")
COLUMNS = (*REQUIRED, "probability", *OF_SOURCE)
NUMBERS = ("probability", "reward", "x", "y")
ROUNDING = 0.0101  # three times 0.33 adds up


def has_header(lines: list[str]) -> bool:
    """Whether a line near the top names two of the required columns."""
    cells = ({c.strip(" '\"") for c in re.split(r"[,;|\s]", line.lower())} for line in lines[:50])
    return any(len(names.intersection(REQUIRED)) >= 2 for names in cells)


def parse_edge_table(lines: list[str], start: str | None = None, exact: bool = False) -> Graph:
    about: dict[str, dict[str, Any]] = {}
    weights: dict[tuple[str, str, str], float | None] = {}
    for line, row in _rows(lines, exact):
        source, action, target = (row[column] for column in REQUIRED)
        if (source, action, target) in weights:
            raise WorldError(f"line {line} repeats an earlier edge. Keep one row for each edge")
        weights[source, action, target] = row.get("probability")
        if not 0 <= row.get("probability", 0) <= 1:
            raise WorldError(
                f"line {line} has probability {row['probability']:g}. Give one from 0 to 1"
            )
        known = about.setdefault(source, {})
        for column in OF_SOURCE:
            if column in row and known.setdefault(column, row[column]) != row[column]:
                raise WorldError(
                    f"line {line} gives node {source!r} a second {column}. The column describes "
                    "the source node, so make its rows agree"
                )
        if len(about) > MAX_NODES or len(weights) > MAX_EDGES:
            raise WorldError(
                f"it is over the limit of {MAX_NODES:,} nodes and {MAX_EDGES:,} edges. "
                "Make it smaller"
            )
    # Sorted, so that the order of the rows changes nothing.
    nodes = _nodes({name: about[name] for name in sorted(about, key=natural_order)})
    return build_graph(nodes, _edges(weights), start=start)


def _rows(lines: list[str], exact: bool) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each row's line number and filled cells."""
    if not has_header(lines):
        raise WorldError("no header was found. Name the columns source, action and target")
    table = Table("\n".join(lines), REQUIRED, COLUMNS, exact)
    table.rename([name.lower() for name in table.header])
    _check_header(table.header)
    table.refuse_strays()
    table.drop_empty_rows()
    given = [name for name in COLUMNS if name in table.names]
    cells = pd.DataFrame(
        {name: table.numbers(name) if name in NUMBERS else table.labels(name) for name in given},
        table.cells.index,
    )
    if not exact:
        check_spelling(pd.concat([cells["source"], cells["target"]]).sort_index().rename("node"))
        for name in cells.columns.intersection(["action", "symbol", "place"]):
            check_spelling(cells[name])
    for line, *values in cells.itertuples(name=None):
        row = {k: x for k, x in zip(given, values, strict=True) if x != "" and not pd.isna(x)}
        if empty := [column for column in REQUIRED if column not in row]:
            raise WorldError(
                f"line {line} has no {empty[0]}. Fill it in, or {KEEP_ALL} if NA or None is a name"
            )
        if endless := [column for column in NUMBERS if abs(row.get(column, 0)) >= 1e30]:
            raise WorldError(f"line {line} has an infinite {endless[0]}. Write a number")
        yield line, row


def _check_header(header: list[str]) -> None:
    for name in filter(None, header):
        if name in COLUMNS:
            if header.count(name) > 1:
                raise WorldError(f"two columns are called {name}. Keep one")
            continue
        absent = [column for column in COLUMNS if column not in header]
        near = difflib.get_close_matches(name, absent, cutoff=0.75) or [
            column for column in absent if column.startswith(name) or column == name.split()[0]
        ]
        if near:
            raise WorldError(f"column {name!r} is unknown. Rename it to {near[0]}, or remove it")
        warnings.warn(f"world file: column {name!r} is not one of {COLUMNS}; ignored", stacklevel=1)
    if missing := [column for column in REQUIRED if column not in header]:
        raise WorldError(f"it has no {missing[0]} column. Add one")


def _edges(weights: dict[tuple[str, str, str], float | None]) -> list[Edge]:
    """Probabilities add up over each source, or else throughout over each source and action."""
    by_source, by_action = defaultdict(list), defaultdict(list)
    for (source, action, _), p in weights.items():
        by_source[source].append(p)
        by_action[source, action].append(p)

    def adds_up(ps: list[float | None]) -> bool:
        given = [p for p in ps if p is not None]
        return not given or (len(given) == len(ps) and abs(sum(given) - 1) <= ROUNDING)

    wrong = [source for source, ps in by_source.items() if not adds_up(ps)]
    partly_blank = [source for source, ps in by_source.items() if None in ps and any(ps)]
    if wrong := partly_blank or (wrong if not all(map(adds_up, by_action.values())) else []):
        ps = by_source[wrong[0]]
        cause = "are partly blank" if None in ps else f"add up to {sum(filter(None, ps)):g}"
        raise WorldError(f"the probabilities from node {wrong[0]!r} {cause}. Make them add up to 1")
    # With none given, each action is equally likely, and so is each of an action's targets.
    return [
        Edge(*edge, 1 / len(by_action[edge[:2]]) if p is None else p) for edge, p in weights.items()
    ]


def _nodes(about: dict[str, dict[str, Any]]) -> dict[str, Node]:
    has_positions = any("x" in known or "y" in known for known in about.values())
    nodes = {}
    for name, known in about.items():
        if has_positions and not ("x" in known and "y" in known):
            raise WorldError(f"node {name!r} lacks x or y. Give both for every node, or for none")
        position = (known["x"], known["y"]) if has_positions else None
        symbol = None if known.get("symbol") == "." else known.get("symbol")
        nodes[name] = Node(position, symbol, known.get("reward", 0.0), known.get("place"))
    return nodes
