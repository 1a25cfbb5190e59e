"""Folders of results, in which cogmaps replaces or removes only what it wrote itself.

A hidden list in the folder gives the digest of each file as it was written. Any other file, and
any that has been edited since, is the user's.
"""

import hashlib
import itertools
import json
import os
import re
import shutil
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from cogmaps.errors import UserError
from cogmaps.files import digest, write_atomically, write_json

ANY = "*"  # in place of a digest, while a library writes the file


class Kind(NamedTuple):
    """Results that replace one another. Those of different kinds can share a folder."""

    name: str
    files: tuple[str, ...]  # those whose names are known before the work
    signs: Mapping[str, bytes]  # file -> how it starts; any one marks results that have no list


EVALUATION = Kind(
    "evaluation",
    ("cells.csv", "maps.npz", "metrics.json", "definitions.json", "report.html"),
    {".written": b"", "metrics.json": rb'(?s)\{\s+"step": \d+,.*"untrained/'},
)
CHECKPOINTS = Kind(
    "checkpoints", ("checkpoints.csv", "emergence.png"), {"checkpoints.csv": rb"step,.*\w/\w"}
)
COMPARISON = Kind(
    "comparison",
    ("comparison.csv", "similarity.csv", "comparison.html"),
    {"comparison.csv": rb"group,.*n_seeds,updates,not_comparable"},
)
SUMMARY = Kind("summary", ("summary.csv", "summary.png"), {"summary.csv": b"run,status,seed,"})
HYDRA = Kind(
    "hydra",
    ("multirun.yaml", "optimization_results.yaml"),
    {"multirun.yaml": rb"(?s)hydra:.*\n  first_walk_chunks:"},
)
RUN_START = Kind("start", ("config.yaml",), {})


class OutputFolder:
    def __init__(self, path: Path, kind: Kind) -> None:
        self.path, self.kind = path, kind
        self.list_file = path / f".written-{kind.name}.json"

    def check(self, also: Iterable[str] = (), inputs: Iterable[Path] = ()) -> None:
        """Refuse, before the work, a folder where the kind's files or `also` cannot be written.

        A file among the job's `inputs` is the user's from now on, whoever wrote it.
        """
        nearest = next(path for path in (self.path, *self.path.parents) if os.path.lexists(path))
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise UserError(f"{nearest} is not a folder that can be written to. Choose another")
        listed, read = self.listed(), {file.resolve() for file in inputs}
        others = {name: x for name, x in listed.items() if (self.path / name).resolve() not in read}
        if file := self._in_the_way([*self.kind.files, *also], self._own(others)):
            if file.resolve() in read:
                raise UserError(f"the results would overwrite the input {file}. Choose another out")
            raise refusal(file)
        if others != listed:
            write_json(self.list_file, others)

    def write(self, files: Mapping[str, bytes | str]) -> None:
        """Replace the earlier results with `files`. The last of them appears last."""
        own = self._own(self.listed())
        if file := self._in_the_way(files, own):
            spare = unused(self.path / "new_results")
            OutputFolder(spare, self.kind).write(files)
            raise UserError(
                f"{file} is not cogmaps' to replace, so the results are in {spare}. "
                "Move that file, or choose another folder next time"
            )
        contents = {name: x.encode() if isinstance(x, str) else x for name, x in files.items()}
        new = {name: [hashlib.sha256(content).hexdigest()] for name, content in contents.items()}
        self.path.mkdir(parents=True, exist_ok=True)
        # All is on the disk before anything is removed, so a full disk costs no earlier result.
        with TemporaryDirectory(prefix=".partial-", dir=self.path) as scratch:
            for name, content in contents.items():
                write_atomically(Path(scratch, name), content)
            own = self._without_unproven(own)
            # Both versions are listed meanwhile, so a kill leaves no file that seems the user's.
            write_json(self.list_file, {n: own.get(n, []) + new.get(n, []) for n in own | new})
            for name in reversed(own):
                (self.path / name).unlink()
            for name in contents:
                _move(Path(scratch, name), self.path / name)
        write_json(self.list_file, new)

    @contextmanager
    def lent(self) -> Iterator[None]:
        """While a library writes the kind's files itself."""
        self.check()
        self._without_unproven(self._own(self.listed()))
        write_json(self.list_file, {name: [ANY] for name in self.kind.files})
        try:
            yield
        finally:
            write_json(self.list_file, {n: [digest("", self.path / n)] for n in self.kind.files})

    def listed(self) -> dict[str, list[str]]:
        """File -> the digests that it may have. Results with no list have names, but no digests."""
        try:
            listed = dict(json.loads(self.list_file.read_bytes()))
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            listed = {name: [] for name in self._unlisted()}
        # The folder may have come from someone else.
        return {n: x for n, x in listed.items() if not Path(n).anchor and ".." not in Path(n).parts}

    def _unlisted(self) -> list[str]:
        if not any(starts_with(self.path / name, x) for name, x in self.kind.signs.items()):
            return []
        names = list(self.kind.files)
        if self.kind is EVALUATION:
            names.append("recording.yaml")
            with suppress(FileNotFoundError):  # the first release listed bare names
                names += (self.path / ".written").read_text("utf-8", "replace").splitlines()
            names = [f"figures/{name}" if name.endswith(".png") else name for name in names]
        return names

    def _own(self, listed: Mapping[str, list[str]]) -> dict[str, list[str]]:
        return {
            name: digests
            for name, digests in listed.items()
            if (file := self.path / name).is_file()
            and not file.is_symlink()
            and (not digests or ANY in digests or digest("", file) in digests)
        }

    def _in_the_way(self, names: Iterable[str], own: Collection[str]) -> Path | None:
        for name in names:
            file = self.path / name
            if os.path.lexists(file) and name not in own:
                return file
            if os.path.lexists(file.parent) and not file.parent.is_dir():
                return file.parent
        return None

    def _without_unproven(self, own: Mapping[str, list[str]]) -> dict[str, list[str]]:
        """A file with no digest may have been edited, so it is moved and not removed."""
        if unproven := [name for name, digests in own.items() if not digests]:
            kept = unused(self.path / f"earlier_{self.kind.name}")
            for name in unproven:
                _move(self.path / name, kept / name)
            warnings.warn(f"the earlier results in {self.path} are now in {kept}", stacklevel=1)
        return {name: digests for name, digests in own.items() if digests}


def refusal(file: Path) -> UserError:
    return UserError(
        f"the results would overwrite {file}, which cogmaps did not write or which has been "
        "edited since. Move it, or choose another folder"
    )


def starts_with(file: Path, pattern: bytes) -> bool:
    return file.is_file() and re.match(pattern, file.read_bytes()) is not None


def unused(path: Path) -> Path:
    """`path`, or else the first of PATH_2, PATH_3 … that does not exist."""
    numbered = (path.with_name(f"{path.name}_{number}") for number in itertools.count(2))
    return next(free for free in itertools.chain([path], numbered) if not os.path.lexists(free))


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source, target)
