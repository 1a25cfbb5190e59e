"""Writing files so that a kill or a full disk never leaves half of one."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

WORLD_FILES = ("path", "vectors")  # the settings of a world that name a file


def world_files(world: Mapping[str, Any]) -> dict[str, Path]:
    """The files that a world's settings name, by setting."""
    named = (key for key in WORLD_FILES if world.get(key) is not None)
    return {key: Path(str(world[key])).expanduser() for key in named}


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


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json.dumps(value, indent=2, allow_nan=False, ensure_ascii=False) + "\n")


def digest(text: str, *files: Path) -> str:
    """Of a text and of those files that exist, each up to more than a world file's limit."""
    hashed = hashlib.sha256(text.encode())
    for file in filter(Path.is_file, files):
        with file.open("rb") as content:
            hashed.update(content.read(2**27))
    return hashed.hexdigest()
