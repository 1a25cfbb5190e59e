"""Reading a user's text file."""

import re
import stat
from pathlib import Path

import webencodings


class UnreadableError(ValueError):
    """The message names the cause and the fix, but not the file."""


def check_file(path: Path, max_bytes: int) -> None:
    try:
        about = path.stat()
    except OSError as error:
        raise UnreadableError(f"{error.strerror}. Check the path") from None
    if not stat.S_ISREG(about.st_mode):
        raise UnreadableError("it is not a file. Check the path")
    if about.st_size > max_bytes:
        raise UnreadableError(f"it is over the limit of {max_bytes // 10**6} MB. Make it smaller")


def read_text(path: Path, encoding: str, max_bytes: int, setting: str | None) -> str:
    """`setting` is where the user gives `encoding`, if anywhere. A byte-order mark overrides it."""
    check_file(path, max_bytes)
    try:
        text: str = webencodings.decode(path.read_bytes(), encoding, errors="strict")[0]
    except UnicodeError:
        other = f", or name its encoding, as in {setting}=windows-1252" if setting else ""
        raise UnreadableError(f"it is not {encoding} text. Save it as UTF-8 text{other}") from None
    except LookupError:
        raise UnreadableError(f"{setting}={encoding} is unknown. Use one such as utf-8") from None
    if "\0" in text:
        raise UnreadableError("it holds binary data. Save it as UTF-8 text")
    return text


def natural_order(name: str) -> tuple[list[str], str]:
    """A sort key under which 2 comes before 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)], name
