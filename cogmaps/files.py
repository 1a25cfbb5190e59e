"""Writing files so that a kill or a full disk never leaves half of one."""

import hashlib
import json
import os
import pkgutil
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from cogmaps.errors import UserError

WORLD_FILES = ("path", "vectors")  # the settings of a world that name a file
_CONFIG_DIRS: set[Path] = set()  # that this process has used


def use_config_dir(given: str | os.PathLike[str] | None) -> Path | None:
    """A user's folder of configs and code, from which modules can now be imported."""
    if given is None:
        return None
    if not (folder := Path(given).expanduser()).is_dir():
        raise UserError(f"--config-dir {folder} is not a folder. Check the path")
    # Python imports a name once, so a second folder would silently get the first one's code.
    modules = {module.name for module in pkgutil.iter_modules([str(folder.resolve())])}
    for other in _CONFIG_DIRS - {folder.resolve()}:
        earlier = {module.name for module in pkgutil.iter_modules([str(other)])}
        if str(other) in sys.path and (both := modules & earlier):
            raise UserError(
                f"{folder} and {other} both hold a module called {min(both)}. Rename one, or "
                "start Python again"
            )
    _CONFIG_DIRS.add(folder.resolve())
    if str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))
    return folder


def world_files(world: Mapping[str, Any]) -> dict[str, Path]:
    """The files that a world's settings name, by setting."""
    named = (key for key in WORLD_FILES if world.get(key) is not None)
    return {key: Path(str(world[key])).expanduser() for key in named}


def named_files(values: Iterable[Any]) -> list[Path]:
    """The files that exist among the values of some settings, lists included."""
    files = []
    for value in values:
        if isinstance(value, list | tuple):
            files += named_files(value)
        elif isinstance(value, str):
            with suppress(OSError, RuntimeError):  # most text is no path
                files += filter(Path.is_file, [Path(value).expanduser()])
    return files


def write_atomically(path: Path, content: bytes | memoryview | str) -> None:
    """Write beside `path`, flush to disk, then rename: readers see the old file or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def json_text(value: Any) -> str:
    return json.dumps(value, indent=2, allow_nan=False, ensure_ascii=False) + "\n"


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json_text(value))


def digest(text: str, *files: Path) -> str:
    """Of a text and of the whole of those files that exist."""
    hashed = hashlib.sha256(text.encode())
    for file in filter(Path.is_file, files):
        with file.open("rb") as content:
            while block := content.read(2**20):
                hashed.update(block)
    return hashed.hexdigest()
