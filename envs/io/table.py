"""The reader of every table, with one rule for missing values, labels and stray rows."""

import io
import math
import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from envs.io.table_layout import RULE, find_layout, split
from envs.io.text import UnreadableError
from envs.io.variables import MISSING, Numbers, Variables, as_label, is_called

SUMMARY = r"(?:[\w.]+ |sub)?totals?|sum|mean|average|median|count"
MIN_SUMMED = 10  # rows; in fewer, the last may be their sum by chance
KEEP_ALL = "add world.exact_labels=true"


class Table(Variables):
    """`expected` names find the header, and the columns named by `labels` stay text.

    With `exact`, every line is a row and every label is as typed. `missing` lists the labels that
    stand for no value, if they are not the usual ones.
    """

    def __init__(
        self,
        text: str,
        expected: Sequence[str] = (),
        labels: Sequence[str] = (),
        exact: bool = False,
        missing: Collection[str] | None = None,
    ) -> None:
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if not text or text.isspace():
            raise UnreadableError("it is empty")
        top = text[: _end_of_line(text, 500_000)].split("\n", 100)[:100]
        self.header, self.separator, n_above, self.has_header = find_layout(top, expected)
        self.above = [split(line, self.separator) for line in top[: n_above - self.has_header]]
        self.exact = exact
        self.missing = missing if missing is not None else () if exact else MISSING
        self._as_text = [
            i
            for i, own in enumerate(self.header)
            if any(own == name or is_called(own, name) for name in labels)
        ]
        start = sum(len(line) + 1 for line in top[:n_above])
        end = len(text) - text.endswith("\n")
        body = text[start - 1 : end] if start else "\n" + text[:end]
        heading = top[n_above - 1] if self.has_header else None
        self.cells = self._parse(*self._without_strays(body, n_above + 1, heading))
        if not exact and self._ends_in_sums():
            self.stray_lines = [*self.stray_lines, self.cells.index[-1]]
            self.cells = self.cells.iloc[:-1]
        self.rename(self.header)

    def rename(self, header: list[str]) -> None:
        self.header, self.names = header, list(filter(None, header))

    def where(self, row: int) -> str:
        return f"line {self.cells.index[row]}"

    def drop_empty_rows(self) -> None:
        """Not for a table whose rows are its clock: there, an empty row is a lost frame."""
        is_filled = self.cells.drop(columns=self._as_text).notna().to_numpy().any(axis=1)
        for i in self._as_text:
            is_filled = is_filled | (self._labels(i) != "")
        if not is_filled.all():
            self.cells = self.cells.iloc[np.flatnonzero(is_filled)]

    def refuse_strays(self) -> None:
        """For a world, whose labels may be any words, and which has no count of dropped rows."""
        if self.stray_lines:
            raise UnreadableError(
                f"line {self.stray_lines[0]} looks like a heading, a comment or a total. Delete "
                f"it, or {KEEP_ALL} if it is a row"
            )

    def numbers(self, own: str) -> Numbers:
        column = self.cells[self.header.index(own)]
        if pd.api.types.is_numeric_dtype(column):
            return np.asarray(column, dtype=float)
        text = column.dropna().astype(str).str.strip()
        text = text[~text.isin(["", *MISSING])]
        commas = text[text.str.contains(",", regex=False)]
        thousands = len(commas) and commas.str.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}").all()
        if thousands and self.separator != ";":
            raise UnreadableError(
                f"line {commas.index[0]} has {own} {commas.iloc[0]!r}, a thousand or a decimal. "
                "Save it without the comma"
            )
        values = text.map(_number).astype(float)
        if (bad := text[values.isna()]).size:
            raise UnreadableError(
                f"line {bad.index[0]} has {own} {bad.iloc[0][:60]!r}. "
                "Write a number, or leave it empty"
            )
        return np.asarray(values.reindex(column.index), dtype=float)

    def labels(self, own: str) -> np.ndarray:
        return self._labels(self.header.index(own))

    def _labels(self, i: int) -> np.ndarray:
        codes, names = pd.factorize(self.cells[i])
        cleaned = [as_label(name, self.missing, self.exact) for name in names]
        return np.array([*cleaned, ""], dtype=object)[codes]

    def _without_strays(self, body: str, first: int, heading: str | None) -> tuple[str, np.ndarray]:
        """The rows and their line numbers. Each line of `body` starts with its line break."""
        mark = re.escape(self.separator)
        kinds = [
            r"#+[ \t][^\n]*",
            RULE,
            r"```\w*",
            rf'[ "{mark}]*(?P<word>{SUMMARY}):?[ "]*{mark}[^\n]*',
            *([re.escape(heading)] if heading else []),
        ]
        if len(self.header) > 1 and self.separator != " ":  # a note, alone on its line
            word = rf'[^\s"{mark}]+'
            kinds.append(rf'(?P<q>"?)(?:#[^\n"{mark}]*|{word}(?: +{word}){{2,}})(?P=q)[ {mark}]*')
        stray = "" if self.exact else f"|(?P<stray>{'|'.join(kinds)})"
        usual = rf"[-\w.]*\d{mark}"  # passing over these at once saves most of the time
        found = list(re.finditer(rf"\n(?!{usual})(?: *{stray})(?=\n|\Z)", body, re.IGNORECASE))
        words = Counter((match.groupdict().get("word") or "").lower() for match in found)

        lines = np.arange(first, first + body.count("\n"))
        parts, skipped, strays, at, row = [], [], [], 0, 0
        for match in found:
            word = (match.groupdict().get("word") or "").lower()
            if word and words[word] > 1 and "total" not in word:
                continue  # a label, such as a unit that is called mean
            parts.append(body[at : match.start()])
            row += parts[-1].count("\n")
            skipped.append(row)
            if match.groupdict().get("stray") and (row or not re.fullmatch(RULE, match["stray"])):
                strays.append(first + row)
            at, row = match.end(), row + 1
        self.stray_lines = strays
        return "".join([*parts, body[at:]]), np.delete(lines, skipped)

    def _parse(self, body: str, lines: np.ndarray) -> pd.DataFrame:
        width = len(self.header)
        missing: Any = {i: [""] if i in self._as_text else ["", *MISSING] for i in range(width)}
        # A first row of our own, one cell wider, lets a row end in a separator.
        spare = self.separator.join(['""'] * (width + 1))
        has_commas = self.separator == ";" and re.search(r"\d,\d", body[:100_000])
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", pd.errors.DtypeWarning)
                cells = pd.read_csv(
                    io.BytesIO(f"{spare}{body}\n".encode()),
                    sep=r"\s+" if self.separator == " " else self.separator,
                    decimal="," if has_commas else ".",
                    header=None,
                    dtype=dict.fromkeys(self._as_text, object),
                    keep_default_na=False,
                    na_values=missing | {width: [""]},
                    skip_blank_lines=False,
                    skipinitialspace=True,
                ).iloc[1:]
        except pd.errors.ParserError as error:
            found = re.search(r"in line (\d+)|at row (\d+)", str(error))
            if found and found[1]:
                line = body.split("\n", int(found[1]))[int(found[1]) - 1]
                if not any(split(line, self.separator)[width:]):  # only empty cells follow
                    trimmed = re.sub(rf"[ \t{self.separator}]+$", "", body, flags=re.MULTILINE)
                    if trimmed != body:
                        return self._parse(trimmed, lines)
                raise _too_wide(lines[int(found[1]) - 2]) from None
            raise _open_quote(lines[int(found[2]) - 1 if found else 0]) from None
        cells.index = pd.Index(lines[: len(cells)])
        if (extra := cells[width].dropna().astype(str).str.strip()).any():
            raise _too_wide(extra.index[extra != ""][0])
        if len(cells) < len(lines) and not self.exact:  # a cell has several lines: are they rows?
            for _, column in cells.select_dtypes(exclude="number").items():
                text = column.dropna().astype(str)
                marks = text[text.str.contains("\n")].str.count(re.escape(self.separator))
                if (swallowing := marks.index[marks >= width - 1]).size:
                    raise _open_quote(swallowing[0])
        return cells.iloc[:, :width]

    def _ends_in_sums(self) -> bool:
        """A spreadsheet's total row need not say what it is."""
        if len(self.cells) <= MIN_SUMMED:
            return False
        last = self.cells.iloc[-1:].select_dtypes("number").dropna(axis=1)
        return bool(last.to_numpy().any()) and all(
            math.isclose(2 * value.iloc[0], self.cells[i].sum(), rel_tol=1e-5)
            for i, value in last.items()
        )


def check_spelling(labels: pd.Series, fix: str = f"{KEEP_ALL} if they are different") -> None:
    """Left and LEFT could be one label or two. Single letters keep their case.

    `labels` is indexed by line.
    """
    first = labels[~labels.duplicated()].astype(str)
    plain = first.str.normalize("NFKC").str.replace(r"\s+", " ", regex=True)
    plain = plain.str.replace(r"(?<=\w)\.$", "", regex=True)
    plain = plain.where(plain.str.len() < 2, plain.str.casefold())
    for k in np.flatnonzero(plain.duplicated())[:1]:
        earlier = first[plain == plain.iloc[k]].iloc[0]
        raise UnreadableError(
            f"line {first.index[k]} has the {labels.name} {first.iloc[k]!r}, and an earlier one "
            f"{earlier!r}. Spell them alike, or {fix}"
        )


def is_row_count(values: Numbers) -> bool:
    return len(values) > 1 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _number(text: str) -> float:
    """A decimal with a point or a comma, a fraction such as 1/3, or a percentage."""
    plain = text.replace(",", ".").replace("\N{MINUS SIGN}", "-").replace("%", "/100")
    above, _, below = plain.partition("/")
    try:
        return float(above) / float(below or 1)
    except (ValueError, ZeroDivisionError):
        return math.nan


def _end_of_line(text: str, at: int) -> int:
    """The end of the second line after `at`, so that the widest table still shows two rows."""
    for _ in range(2):
        at = text.find("\n", at + 1) % (len(text) + 1)
    return at


def _too_wide(line: int) -> UnreadableError:
    return UnreadableError(
        f"line {line} has more cells than the header or the first row. Put quotes around a cell "
        "that holds the separator. With decimal commas, separate the columns by semicolons"
    )


def _open_quote(line: int) -> UnreadableError:
    return UnreadableError(f"line {line} has an open quote. Close it on the same line")
