"""A maze typed as text: `#` is a wall, `.` a node with a fresh symbol, all else a named symbol."""

import textwrap
import unicodedata
from collections import Counter
from itertools import zip_longest

import networkx as nx
import regex

from envs.errors import WorldError
from envs.graph import MAX_AREA, MAX_NODES, Graph, Node, check_size
from envs.lattices import COMPASS, lattice

WALL_LIKE = "XxWw*@%=+|1■⬛"


def parse_text_map(lines: list[str], start: str | None = None, bumps: bool = False) -> Graph:
    """Nodes are named by row and column from the top left, as in r2c5. Short rows end in wall."""
    written = [number for number, line in enumerate(lines) if line.strip()]
    text = textwrap.dedent("\n".join(line.rstrip() for line in lines[written[0] : written[-1] + 1]))
    check_size(len(text), 25 * MAX_AREA, "characters")
    # Editors turn three dots into one character.
    rows = unicodedata.normalize("NFC", text).replace("\N{HORIZONTAL ELLIPSIS}", "...").split("\n")
    _check_is_map(rows)

    cells = {}
    for r, row in enumerate(rows):
        # These could each mean a wall, a node or nothing, and a guess would change the maze.
        where = f"line {written[0] + r + 1}"
        if not row:
            raise WorldError(f"{where} is blank inside the map. Delete it, or fill it with #")
        if row[0].isspace() or "\t" in row:
            raise WorldError(f"{where} has a tab or a leading space. Type # (wall) or . (node)")
        # One cell for each character as a reader sees it, accents and emoji included.
        for c, symbol in enumerate(regex.findall(r"\X", row)):
            if symbol != "#":
                node = Node((c, len(rows) - 1 - r), None if symbol == "." else symbol)
                cells[c, -r] = (f"r{r + 1}c{c + 1}", node)
                if len(cells) > MAX_NODES:
                    raise WorldError(
                        f"it is over the limit of {MAX_NODES:,} nodes. Make it smaller"
                    )
    graph = lattice(cells, COMPASS, bumps=bumps, start=start)
    parts = list(nx.connected_components(nx.Graph(zip(graph.source, graph.target, strict=True))))
    if len(parts) > 1:
        # Often a title or a comment, which would be walked as a corridor of letters.
        node = graph.names[min(min(parts, key=len))]
        raise WorldError(
            f"node {node} is cut off from the rest of the map. Join it, wall it up, or delete "
            "the line if it is a title"
        )
    return graph


def _check_is_map(rows: list[str]) -> None:
    text = "".join(rows)
    if len(rows) > 1 and "#" not in text and any(all(m in row for row in rows) for m in ",;\t"):
        raise WorldError(
            "it looks like a table, but has no header. Name the columns source, action and target"
        )
    if " " in text and not any(row[1::2].strip() for row in rows):
        raise WorldError("its cells have spaces between them, and a space is a node. Remove them")
    if "#" not in text and (drawn := regex.search(r"[\u2500-\u259f]", text)):
        raise WorldError(f"it draws with {drawn[0]}, which would be a node. Type walls as #")


def check_walls(lines: list[str]) -> None:
    """Refuse a map whose walls, separators or title would be walked on as named symbols."""
    rows = [line.strip() for line in lines if line.strip()]
    if cause := _separators(rows) or _other_walls(rows) or _title(rows):
        raise WorldError(f"{cause}, or add world.exact_labels=true if these are symbols")


def _separators(rows: list[str]) -> str | None:
    for mark in ",;|":
        between = regex.compile(rf"\X(?: ?[{mark}] ?\X)+[{mark}]?")
        if all(between.fullmatch(row) for row in rows):
            return f"its cells have {mark!r} between them, which would be nodes. Remove them"
    return None


def _other_walls(rows: list[str]) -> str | None:
    text = "".join(rows)
    walls = ["- and |"] if "|" in text and regex.search("[-_]", text) else []
    if "#" not in text and len(set(text)) > 1:
        frame = Counter(rows[0] + rows[-1] + "".join(row[0] + row[-1] for row in rows[1:-1]))
        mark, count = frame.most_common(1)[0]
        if min(len(rows), len(rows[0])) > 2 and mark not in ".0" and count > 0.75 * frame.total():
            walls.append(mark)
        has_floor = regex.search("[. ]", text) or set(regex.findall(r"\d", text)) == {"0", "1"}
        both_ways = "\n".join([*rows, *map("".join, zip_longest(*rows, fillvalue=" "))])
        walls += [mark for mark in WALL_LIKE if has_floor and 2 * mark in both_ways]
    return f"it seems to draw walls with {walls[0]}. Type walls as #" if walls else None


def _title(rows: list[str]) -> str | None:
    for row, rest in ((rows[0], rows[1:]), (rows[-1], rows[:-1])):
        has_word = any(len(set(word)) > 2 for word in regex.findall(r"\p{L}+", row))
        is_apart = rest and all(regex.search("[.#]", other) for other in rest)
        if has_word and is_apart and not regex.search("[.#]", row.lstrip("#")):
            return f"{row[:40]!r} looks like a title, and its letters would be nodes. Delete it"
    return None
