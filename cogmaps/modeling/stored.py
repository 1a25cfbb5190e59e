"""Arrays in a checkpoint, which may hold only tensors and plain containers."""

from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_map_only


def to_tensors(nested: Any) -> Any:
    return tree_map_only(np.ndarray, lambda x: torch.from_numpy(x.copy()), nested)


def to_arrays(nested: Any) -> Any:
    return tree_map_only(torch.Tensor, lambda x: x.cpu().numpy().copy(), nested)
