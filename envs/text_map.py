"""A maze typed as text: `#` is a wall, `.` a node with a fresh symbol, all else a named symbol."""

import textwrap
import unicodedata

import regex

from envs.errors import WorldError
from envs.graph import MAX_AREA, MAX_NODES, Graph, Node, check_size
from envs.lattices import COMPASS, lattice


def parse_text_map(lines: list[str], start: str | None = None) -> Graph:
    """Nodes are named by row and column from the top left, as in r2c5. Short rows end in wall."""
    written = [number for number, line in enumerate(lines) if line.strip()]
    text = textwrap.dedent("\n".join(line.rstrip() for line in lines[written[0] : written[-1] + 1]))
    check_size(len(text), 25 * MAX_AREA, "characters")
    rows = unicodedata.normalize("NFC", text).split("\n")
    if len(rows) > 1 and any(all(row.count(mark) > 1 for row in rows) for mark in ",;\t"):
        raise WorldError(
            "it looks like a table, but has no header. Name the columns source, action and target"
        )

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
    return lattice(cells, COMPASS, start=start)
