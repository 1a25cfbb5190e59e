"""Winner-take-all patches: entorhinal cortex, and with more units the dentate gyrus."""

import torch
from einops import rearrange, repeat
from torch import Tensor, nn

from cogmaps.modeling.rules import competitive


class Competitive(nn.Module):
    """In each patch the most excited unit fires alone. Its synapses from active inputs grow (LTP),
    and the others shrink, since its weights keep unit length (LTD).

    Each unit hears a share `connectivity` of the inputs.
    """

    def __init__(
        self, n_subjects: int, n_inputs: int, n_patches: int, patch_size: int, connectivity: float
    ) -> None:
        super().__init__()
        shape = n_subjects, n_patches * patch_size, n_inputs
        weights = (torch.rand(shape) + connectivity - 1).relu()
        self.weights = nn.Parameter(nn.functional.normalize(weights, dim=-1))
        self.n_patches = n_patches

    def forward(self, x: Tensor) -> Tensor:
        drive = x @ self.weights.mT
        return torch.zeros_like(drive).scatter(-1, self._winners(drive), 1.0)

    def _winners(self, drive: Tensor) -> Tensor:
        """(subject, trial, patch) units."""
        patches = rearrange(drive, "s t (patch unit) -> s t patch unit", patch=self.n_patches)
        firsts = torch.arange(self.n_patches, device=drive.device) * patches.shape[-1]
        return patches.argmax(dim=-1) + firsts

    def learn(self, x: Tensor, code: Tensor, rate: float) -> None:
        rows = repeat(self._winners(code), "s 1 patch -> s patch i", i=x.shape[-1])
        old = self.weights.gather(1, rows)
        growth = rate * nn.functional.normalize(x, dim=-1) * (old > 0)
        self.weights.scatter_(1, rows, competitive(old, growth))
