"""Modular path integration: per module, g <- unit_norm(ReLU(g + g W)), with W set by the move."""

import torch
from einops import einsum, repeat
from torch import Tensor, nn

from cogmaps.modeling import Silence, can_branch_on
from envs.batch import FloorInputs, Inputs
from tem.compiled.integration import TINY, Integrate
from tem.transitions import begin_walks, full_precision, move, residual_table


def rectify(g: Tensor, signed: bool = False) -> Tensor:
    """Of unit length along the last axis, and non-negative unless `signed`."""
    return nn.functional.normalize(g if signed else g.relu(), dim=-1, eps=TINY)


class PathIntegrator(nn.Module):
    """One learned matrix for each action and module, and a learned code for a walk's start."""

    def __init__(
        self, n_actions: int, n_modules: int, module_size: int, signed: bool = False
    ) -> None:
        super().__init__()
        shape, self.signed = (n_actions, n_modules, module_size, module_size), signed
        self.weights = nn.Parameter(torch.randn(shape) * 0.3 / module_size**0.5)
        self.start = nn.Parameter(torch.rand(n_modules, module_size))

    def first_code(self) -> Tensor:
        return rectify(self.start if self.signed else self.start.abs(), self.signed)

    def transitions(self) -> Tensor:
        """(action, module, unit in, unit out), and last the identity."""
        return residual_table(self.weights)

    def begin(self, g: Tensor, inputs: Inputs | FloorInputs) -> tuple[Tensor, Tensor]:
        """g before the chunk, and the chunk's moves as `forward` takes them."""
        assert isinstance(inputs, Inputs)
        return begin_walks(g, self.first_code(), inputs.actions, inputs.resets, len(self.weights))

    def conditions(
        self, g: Tensor, moves: Tensor, noise: float, silence: Silence
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The transitions, the noise that drives g in training, and which (module, unit) are not
        silenced. Nothing flows into the others."""
        alive = ~silence["g"].view_as(g[0]) if "g" in silence else torch.ones_like(g[0])
        drive = g.new_zeros(*moves.shape[:2], *alive.shape)
        if self.training and noise:
            drive = noise * torch.randn_like(drive) * alive
        return self.transitions() * alive[:, None], drive, alive

    def forward(self, g: Tensor, transitions: Tensor, moves: Tensor, drive: Tensor) -> Tensor:
        """g after each move, as (batch, time, module, unit), like `drive`."""
        return integrate(g, transitions, moves, drive, self.signed)


class VelocityIntegrator(PathIntegrator):
    """W(v) is a sum of five learned matrices, weighted by x, y, x²/2, y²/2 and xy of the move v,
    in units of `scale`. That is a Taylor series, so a move is taken in `substeps` equal parts."""

    def __init__(
        self, scale: float, substeps: int, n_modules: int, module_size: int, signed: bool
    ) -> None:
        super().__init__(5, n_modules, module_size, signed)
        self.scale, self.substeps = scale, substeps

    def transitions(self) -> Tensor:
        return torch.cat([self.weights, residual_table(self.weights[:1])[1:]])

    def begin(self, g: Tensor, inputs: Inputs | FloorInputs) -> tuple[Tensor, Tensor]:
        assert isinstance(inputs, FloorInputs)
        x, y = (inputs.moves.to(g.dtype) / (self.scale * self.substeps)).unbind(-1)
        terms = torch.stack([x, y, x * x / 2, y * y / 2, x * y, torch.ones_like(x)], dim=-1)
        return torch.where(inputs.resets[:, None, None], self.first_code(), g), terms

    def forward(self, g: Tensor, transitions: Tensor, moves: Tensor, drive: Tensor) -> Tensor:
        n = self.substeps
        parts = repeat(moves, "b t k -> b (t n) k", n=n)
        at_first = nn.functional.pad(drive[:, :, None], (0, 0, 0, 0, 0, n - 1)).flatten(1, 2)
        return integrate(g, transitions, parts, at_first, self.signed)[:, n - 1 :: n]


def integrate_plain(
    g: Tensor, transitions: Tensor, moves: Tensor, drive: Tensor, signed: bool = False
) -> Tensor:
    """g (batch, module, unit) after each move, as (batch, time, module, unit).

    `moves` are (batch, time) rows of `transitions`, or (batch, time, row) weights on all of them.
    `drive` is any other input, added before g is rectified.
    """
    path = []
    for own, added in zip(moves.unbind(1), drive.unbind(1), strict=True):
        if own.is_floating_point():
            with full_precision(g):
                moved = einsum(g, transitions, own, "b m i, k m i j, b k -> b m j")
        else:
            moved = move(g, transitions, own)
        path.append(g := rectify(moved + added, signed))
    return torch.stack(path, dim=1)


def integrate(
    g: Tensor, transitions: Tensor, moves: Tensor, drive: Tensor, signed: bool = False
) -> Tensor:
    """`integrate_plain`, compiled where that can be."""
    if not can_branch_on(g):
        return integrate_plain(g, transitions, moves, drive, signed)
    mix = moves if moves.is_floating_point() else nn.functional.one_hot(moves, len(transitions))
    path: Tensor = Integrate.apply(g, transitions, mix.to(g.dtype), drive.to(g.dtype), signed)  # type: ignore[no-untyped-call]
    return path
