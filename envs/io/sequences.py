"""The user's own sequences of observations, as a world."""

import difflib
import warnings
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
import pandas as pd
import torch
from pydantic import Field

from envs.base import World
from envs.batch import NEW_SEQUENCE, Batch, Inputs, Spec
from envs.errors import WorldError
from envs.graph import MAX_ACTIONS, MAX_SYMBOLS
from envs.io.table import KEEP_ALL, Table, check_spelling
from envs.io.text import UnreadableError, natural_order, read_text
from envs.io.variables import listing

MAX_BYTES = 100_000_000
MAX_ROWS = 2_000_000
LIKE_SEQUENCES = ("trial", "episode", "session")
COLUMNS = ("observation", "action", "sequence")


class Rows(NamedTuple):
    """There is no ground truth, so this stands in its place."""

    rows: torch.Tensor  # (1, time) of the table


class Sequences(World):
    """All the sequences are joined into one walk, whatever the batch size and the chunk length. The
    last `held_out` of the rows are kept for scoring.

    A row's action is the one taken `after` its observation, or the one that came `before` it.
    """

    kind = "sequences"
    spec: Spec

    def __init__(
        self,
        path: str,
        observation: str,
        action: str | None,
        sequence: str | None,
        action_is: Literal["after", "before"],
        held_out: Annotated[float, Field(ge=0, lt=1)],
        exact_labels: bool,
        encoding: str,
        missing: list[str] | None = None,
    ) -> None:
        try:
            text = read_text(Path(path), encoding, MAX_BYTES, "world.encoding")
            wanted = dict(zip(COLUMNS, (observation, action, sequence), strict=True))
            self.table = _read(text, wanted, exact_labels, missing)
            for column in () if exact_labels else self.table.columns:
                check_spelling(self.table[column])
            self.is_start = _starts(self.table)
            self.symbols, names = _numbered(self.table["observation"], MAX_SYMBOLS)
            into = _actions_into(self.table, self.is_start, action_is)
            actions, action_names = _numbered(into[~self.is_start], MAX_ACTIONS)
            self.n_trained = len(self.table) - int(held_out * len(self.table))
            if self.is_start[: self.n_trained].all():
                raise UnreadableError(
                    "no sequence to train on has two rows, so none has a transition"
                )
        except UnreadableError as error:
            raise WorldError(f"{path}: {error}") from None
        self.actions = np.full(len(self.table), NEW_SEQUENCE)
        self.actions[~self.is_start] = actions
        self.spec = Spec(self.kind, action_names, len(names), equal_moves=False, symbols=names)

    def describe(self) -> str:
        return (
            f"{len(self.table):,} rows, {len(self.table) - self.n_trained:,} of them held out; "
            f"{self.is_start.sum():,} sequences; {len(self.spec.actions)} actions; "
            f"{self.spec.n_symbols} symbols"
        )

    def facts(self) -> dict[str, str]:
        return {"Actions": ", ".join(self.spec.actions), "Symbols": ", ".join(self.spec.symbols)}

    def sample(self, n_walks: int, length: int, rng: np.random.Generator) -> Batch[Inputs, Rows]:
        return self.rows(slice(0, self.n_trained))

    def rows(self, part: slice) -> Batch[Inputs, Rows]:
        columns = (self.symbols, self.actions, np.arange(len(self.table)))
        symbols, actions, rows = (torch.from_numpy(x[None, part]) for x in columns)
        return Batch(Inputs(symbols, actions, torch.ones(1, dtype=torch.bool)), Rows(rows))


def _read(
    text: str, wanted: dict[str, str | None], exact: bool, missing: list[str] | None
) -> pd.DataFrame:
    """The columns that are there, as text, indexed by their line in the file."""
    if text.count("\n") > MAX_ROWS + 100:
        raise UnreadableError(f"it is over the limit of {MAX_ROWS:,} rows. Make it smaller")
    names = list(filter(None, wanted.values()))
    source = Table(text, names, names, exact, missing)
    found = {key: own for key, name in wanted.items() if name and (own := source.find(name))}
    others = [own for own in source.names if own not in found.values()]
    for key, name in wanted.items():
        # Leaving out a column that was meant would silently change the data.
        near = [
            own
            for own in others
            if name and (name in own.lower() or difflib.get_close_matches(own.lower(), [name]))
        ]
        near += [
            own for own in others if key == "sequence" and own.lower().startswith(LIKE_SEQUENCES)
        ]
        if key not in found and name and (near or name != key or key == "observation"):
            instead = "" if key == "observation" else ", or null if there is none"
            raise UnreadableError(
                f"it has no column {name!r} among {listing(source.names)}. "
                f"Name it with world.{key}={near[0] if near else 'NAME'}{instead}"
            )
    if others:
        warnings.warn(f"these columns are not read: {', '.join(others)}", stacklevel=1)
    source.refuse_strays()
    source.drop_empty_rows()
    columns = {key: source.labels(own) for key, own in found.items()}
    table = pd.DataFrame(columns, source.cells.index)
    if len(table) < 2:
        raise UnreadableError(
            f"it has {'one row' if len(table) else 'no rows'}. A transition needs two"
        )
    for key in table.columns.difference(["action"]):
        if (blank := table.index[table[key] == ""]).size:
            raise UnreadableError(
                f"line {blank[0]} has no {key}. Fill it in, or {KEEP_ALL} if NA or None is a label"
            )
    return table


def _starts(table: pd.DataFrame) -> np.ndarray:
    if "sequence" not in table:
        if (gaps := table.index[:-1][np.diff(table.index) > 1]).size:
            raise UnreadableError(
                f"line {gaps[0] + 1} is blank, for a missing observation or a new sequence. Delete "
                "it, or add a sequence column"
            )
        return np.asarray(np.arange(len(table)) == 0)
    firsts = table["sequence"][table["sequence"] != table["sequence"].shift()]
    if (again := firsts[firsts.duplicated()]).size:
        raise UnreadableError(
            f"sequence {again.iloc[0]!r} starts again at line {again.index[0]}. Put its rows "
            "together, or give the later ones another name"
        )
    return np.asarray(table.index.isin(firsts.index))


def _actions_into(table: pd.DataFrame, is_start: np.ndarray, action_is: str) -> pd.Series:
    """The action that led into each row."""
    if "action" not in table or (table["action"] == "").all():
        return pd.Series("step", table.index, name="action")
    own = table["action"]
    is_read = ~(np.roll(is_start, -1) if action_is == "after" else is_start)
    if (blank := own.index[(own == "") & is_read]).size:
        other = "before" if action_is == "after" else "after"
        raise UnreadableError(
            f"line {blank[0]} has no action. Fill it in, or add world.action_is={other} if each "
            f"row's action comes {other} its observation"
        )
    return own.shift() if action_is == "after" else own


def _numbered(labels: pd.Series, limit: int) -> tuple[np.ndarray, tuple[str, ...]]:
    codes, names = pd.factorize(labels)
    if len(names) > limit:
        raise UnreadableError(
            f"it has {len(names):,} different values of {labels.name}, and the limit is {limit:,}. "
            "Put continuous values into bins"
        )
    ordered = sorted(names, key=natural_order)
    return pd.Index(ordered).get_indexer(names)[codes].astype(np.int64), tuple(ordered)
