"""What both TEMs mean by path integration: each action picks a matrix, g -> g + g W_a."""

from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor


def residual_table(weights: Tensor) -> Tensor:
    """I + W_a for (action, ..., unit in, unit out) weights, and last the identity, for no move."""
    identity = torch.eye(weights.shape[-1], device=weights.device)
    return identity + torch.cat([weights, torch.zeros_like(weights[:1])])


def move(g: Tensor, table: Tensor, action: Tensor) -> Tensor:
    """g T[action], for g of shape (batch, ..., unit). Never in half precision: errors add up."""
    with full_precision(g):
        return (g.unsqueeze(-2) @ table.index_select(0, action)).squeeze(-2)


def full_precision(x: Tensor) -> AbstractContextManager[object]:
    kind = x.device.type
    return nullcontext() if kind == "meta" else torch.autocast(kind, enabled=False)


def begin_walks(
    g: Tensor, start: Tensor, actions: Tensor, resets: Tensor, n_actions: int
) -> tuple[Tensor, Tensor]:
    """Where a walk starts, put g at the start code and make the first action no move."""
    first = torch.where(resets, n_actions, actions[:, 0])
    return (
        torch.where(resets.view(-1, *[1] * start.ndim), start, g),
        torch.cat([first[:, None], actions[:, 1:]], dim=1),
    )


def table_gradient(before: Tensor, d_after: Tensor, actions: Tensor, n_rows: int) -> Tensor:
    """dT[a] sums before^T d_after over the steps that took a: one product for each action.

    Both are (step, module, unit), and the result is (action, module, unit in, unit out).
    """
    taken, order = actions.sort(stable=True)
    counts = torch.bincount(taken, minlength=n_rows).tolist()
    xs, ys = (x.index_select(0, order).split(counts) for x in (before, d_after))
    products = [x.permute(1, 2, 0) @ y.transpose(0, 1) for x, y in zip(xs, ys, strict=True)]
    return torch.stack(products)
