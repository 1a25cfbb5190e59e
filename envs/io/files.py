"""The user's own world, from a text map or an edge table."""

from pathlib import Path

from envs.errors import WorldError
from envs.io.edge_table import has_header, parse_edge_table
from envs.io.text import UnreadableError, read_text
from envs.io.text_map import check_walls, parse_text_map
from envs.world import Bias, GraphWorld, SymbolCount

MAX_BYTES = 16_000_000


class FileWorld(GraphWorld):
    """`start` names the node where walks begin; by default they begin anywhere.

    With `exact_labels`, whatever looks like a slip is meant: a symbol called NA, or a frame of X.
    """

    def __init__(
        self,
        path: str,
        start: str | None = None,
        n_symbols: SymbolCount = 45,
        straight_bias: Bias = 1,
        encoding: str = "utf-8",
        vectors: str | None = None,
        exact_labels: bool = False,
    ) -> None:
        file = Path(path)
        try:
            lines = read_text(file, encoding, MAX_BYTES, "world.encoding").splitlines()
            if not any(line.strip() for line in lines):
                raise WorldError("it is empty, so the world has no nodes. Add a map or a table")
            if file.suffix.lower() in (".csv", ".tsv") or has_header(lines):
                graph = parse_edge_table(lines, start, exact_labels)
            else:
                graph = parse_text_map(lines, start)
                if not exact_labels:
                    check_walls(lines)
        except (WorldError, UnreadableError) as error:
            raise WorldError(f"world file {path}: {error}") from None
        super().__init__([graph], n_symbols, straight_bias, vectors)
