"""Where a table starts in its text, and what separates its cells."""

import csv
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from envs.io.text import UnreadableError
from envs.io.variables import MISSING, WITH_UNIT, is_called

SEPARATORS = ",;\t|"
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+[.,]?\d*|\.\d+|inf)(e[-+]?\d+)?", re.IGNORECASE)
RULE = r"(?=[-=+:|,; \t]*(?:---|===|\|[ :]*-+[ :]*\|))[-=+:|,; \t]+"  # as under markdown's header


class Layout(NamedTuple):
    header: list[str]  # 1, 2, 3 and so on, if the table has none
    separator: str
    n_above: int  # lines above the first row
    has_header: bool = True


def find_layout(lines: list[str], expected: Sequence[str]) -> Layout:
    """The header is the line that names the most, or else the one above the first numbers."""
    rows = [line for line in lines if re.search(r"\d", line) and not line.startswith("#")]
    usual = next((mark for mark in "\t;|, " if rows and mark in rows[-1].strip(" ")), ",")
    words = [name for name in expected if not name.isdecimal()]

    def merit(i: int) -> tuple[int, bool, bool, int]:
        separator = _separator(lines[i])
        cells = split(lines[i], separator)
        named = [cell for cell in cells if not NUMBER.fullmatch(cell)]
        n_named = sum(is_called(a, b) for a in named for b in words)
        return n_named, lines[i][:1] != "#", separator == usual, len(cells)

    row = max(range(len(lines)), key=merit)
    layout = None if merit(row)[0] else _by_numbers(lines, usual)
    separator = _separator(lines[row])
    layout = layout or Layout(split(lines[row], separator), separator, row + 1)
    below = [line for line in lines[layout.n_above :] if line.strip()]
    if layout.has_header and _has_row_names(below, layout):
        return layout._replace(header=["", *layout.header])
    return layout


def split(line: str, separator: str) -> list[str]:
    line = line.lstrip("# ")
    line = line.replace("\t", " ").strip() if separator == " " else line
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        raise UnreadableError("a line is too long to be a table's. Check the file") from None
    return [cell.strip() for cell in cells]


def _separator(line: str) -> str:
    separator = max(SEPARATORS, key=line.count)
    is_spaced = separator not in line and " " in line.strip("# ")
    return " " if is_spaced and not WITH_UNIT.fullmatch(line.strip()) else separator


def _by_numbers(lines: list[str], separator: str) -> Layout | None:
    filled = [i for i, line in enumerate(lines) if line.strip() and not re.fullmatch(RULE, line)]
    rows = [split(lines[i], separator) for i in filled]
    first = next(
        (k for k, row in enumerate(rows) if _is_numeric(row) and lines[filled[k]][:2] != "# "), None
    )
    if first is None:
        return None
    if _is_numbered_header(rows[first], rows[first + 1 :]):
        return Layout(rows[first], separator, filled[first] + 1)
    # A title is narrower, or has only empty cells after it. R gives its row names no heading.
    above, width = rows[first - 1] if first else [], len(rows[first])
    if above and len(above) >= width - 1 and (width == 1 or any(above[1:])):
        return Layout(above, separator, filled[first - 1] + 1)
    width -= all(not row[-1] for row in rows[first:])  # or a closing separator
    return Layout([str(i + 1) for i in range(width)], separator, filled[first], has_header=False)


def _is_numeric(row: list[str]) -> bool:
    cells = list(filter(None, row))
    n_numbers = sum(cell in MISSING or bool(NUMBER.fullmatch(cell)) for cell in cells)
    return 2 * n_numbers >= len(cells) and (n_numbers > 0 or len(row) > 1)


def _is_numbered_header(row: list[str], below: list[list[str]]) -> bool:
    """As pandas names columns, or a lab its cells."""
    if not below or not all(cell.isdecimal() for cell in row[1:]) or len(row) < 2:
        return False
    numbers = [int(cell) for cell in row if cell.isdecimal()]
    if any(a >= b for a, b in pairwise(numbers)):
        return False
    if not NUMBER.fullmatch(row[0]):  # a corner, unless every row has a name
        return row[0] not in MISSING and (not row[0] or bool(NUMBER.fullmatch(below[0][0])))
    if not row[0].isdecimal():
        return False
    has_points = any("." in cell for cells in below for cell in cells)
    if len(row) >= (4 if has_points else 8):
        return True
    if numbers[0] <= 1 and numbers[-1] - numbers[0] == len(row) - 1:
        raise UnreadableError("its first row could be a header or data. Give the columns names")
    return False


def _has_row_names(lines: list[str], layout: Layout) -> bool:
    """R gives each row a first cell that has no heading: its number, or a name in quotes."""
    rows = [split(line, layout.separator) for line in lines]
    if not rows or any(len(row) != len(layout.header) + 1 or not row[-1] for row in rows):
        return False
    names = [row[0] for row in rows]
    if all(line.startswith('"') for line in lines):
        return len(set(names)) == len(names)
    return layout.separator != "," and names == [str(i + 1) for i in range(len(names))]
