"""Checkpoint files: tensors and builtins only, written atomically, verified when read."""

import io
import zipfile
from pathlib import Path
from typing import Any

import torch

from cogmaps.errors import UserError
from cogmaps.files import write_atomically


def write_checkpoint(path: Path, checkpoint: dict[str, Any]) -> None:
    buffer = io.BytesIO()
    torch.save(checkpoint, buffer)
    write_atomically(path, buffer.getbuffer())


def read_checkpoint(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise UserError(f"{path} is missing. Restore it from a copy, or train again")
    content = io.BytesIO(path.read_bytes())
    try:
        # torch does not check the archive's checksums, and would load flipped bits as weights.
        if zipfile.ZipFile(content).testzip() is not None:
            raise zipfile.BadZipFile
        content.seek(0)
        checkpoint: dict[str, Any] = torch.load(content, map_location="cpu", weights_only=True)
        if not {"state_dict", "global_step"} <= checkpoint.keys():
            raise KeyError
    except Exception:  # a damaged archive can raise nearly anything
        raise UserError(
            f"{path} is damaged, or is no cogmaps checkpoint. Restore it, or train again"
        ) from None
    return checkpoint
