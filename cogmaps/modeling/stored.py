"""Plain data in a checkpoint, which may hold only tensors, numbers, text and containers."""

from typing import Any

import numpy as np
import torch

ARRAY = "numpy"  # the one key of a dictionary that stands for an array


def packed(value: Any) -> Any:
    """Raises TypeError for anything else."""
    if isinstance(value, np.ndarray | np.generic):
        return {ARRAY: torch.from_numpy(np.array(value))}
    if type(value) in (list, tuple, set):
        return type(value)(map(packed, value))
    if type(value) is dict:
        return {packed(key): packed(x) for key, x in value.items()}
    if value is None or type(value) in (bool, int, float, str, torch.Tensor):
        return value
    raise TypeError(f"a {type(value).__name__} cannot be saved")


def can_be_packed(value: Any) -> bool:
    try:
        packed(value)
    except TypeError:
        return False
    return True


def unpacked(value: Any) -> Any:
    if isinstance(value, dict) and value.keys() == {ARRAY}:
        return value[ARRAY].cpu().numpy().copy()[()]
    if type(value) is dict:  # a module's `state_dict` is a subclass, and is left as it is
        return {key: unpacked(x) for key, x in value.items()}
    if isinstance(value, list | tuple | set):
        return type(value)(map(unpacked, value))
    return value
