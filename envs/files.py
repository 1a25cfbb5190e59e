"""The user's own world, from a text map or an edge table."""

import stat
from pathlib import Path

import webencodings

from envs.edge_table import find_header, parse_edge_table
from envs.errors import WorldError
from envs.text_map import parse_text_map
from envs.world import Bias, GraphWorld, SymbolCount

MAX_BYTES = 16_000_000


def _read_lines(path: Path, encoding: str) -> list[str]:
    try:
        about = path.stat()
        if not stat.S_ISREG(about.st_mode):
            raise WorldError("it is not a file. Name a text map or an edge table")
        if about.st_size > MAX_BYTES:
            raise WorldError(f"it is over the limit of {MAX_BYTES // 10**6} MB. Make it smaller")
        # A byte-order mark, if there is one, overrides `encoding`.
        text, _ = webencodings.decode(path.read_bytes(), encoding, errors="strict")
    except OSError as error:
        raise WorldError(f"{error.strerror}. Check world.path") from None
    except UnicodeError:
        raise WorldError(
            f"it is not {encoding} text. Save it as UTF-8 text, or name its encoding, "
            "as in world.encoding=windows-1252"
        ) from None
    except LookupError:
        raise WorldError(f"world.encoding={encoding} is unknown. Use one such as utf-8") from None
    if "\0" in text:
        raise WorldError("it holds binary data. Save it as UTF-8 text")
    lines: list[str] = text.splitlines()
    return lines


class FileWorld(GraphWorld):
    """`start` names the node where walks begin; by default they begin anywhere."""

    def __init__(
        self,
        path: str,
        start: str | None = None,
        n_symbols: SymbolCount = 45,
        straight_bias: Bias = 1,
        encoding: str = "utf-8",
    ) -> None:
        file = Path(path)
        try:
            lines = _read_lines(file, encoding)
            if not any(line.strip() for line in lines):
                raise WorldError("it is empty, so the world has no nodes. Add a map or a table")
            is_table = file.suffix.lower() in (".csv", ".tsv") or find_header(lines) is not None
            graph = (parse_edge_table if is_table else parse_text_map)(lines, start)
        except WorldError as error:
            raise WorldError(f"world file {path}: {error}") from None
        super().__init__([graph], n_symbols, straight_bias)
