"""A linear readout of layer g, and the targets that it is taught."""

import torch
from torch import Tensor, nn

from cogmaps.modeling import Metrics, SettingError, products
from envs.arenas.arena import Arena
from envs.arenas.targets import Coordinates, HeadDirectionCells, PlaceCells, PositionTarget
from envs.batch import ArenaBatch
from rnn_pathint.settings import Cells, Targets


class Readout(nn.Linear):
    """Its outputs are those for position, then any for head direction."""

    def __init__(
        self, arena: Arena, n_units: int, targets: Targets, cells: Cells, bias: bool = False
    ) -> None:
        place = _position_target(arena, targets, cells)
        super().__init__(n_units, place.size + cells.n_heading, bias)
        self.place, self.heading = place, HeadDirectionCells(cells.n_heading, cells.concentration)
        self.unit_cue = cells.unit_cue and targets != "coordinates"

    def forward(self, g: Tensor) -> Tensor:
        outputs = products.linear(g, self.weight)
        return outputs if self.bias is None else outputs + self.bias

    def code(self, cue: Tensor) -> Tensor:
        """The targets' own code of a (batch, x | y | heading) start."""
        place = self.place(cue[:, :2])
        if self.unit_cue:  # as it is, a centre-surround code is all but the same everywhere
            place = nn.functional.normalize(place - place.mean(dim=-1, keepdim=True))
        return torch.cat([place, self.heading(cue[:, 2])], dim=-1)

    def locate(self, outputs: Tensor) -> Tensor:
        return self.place.locate(outputs[..., : self.place.size].float())

    def terms(self, outputs: Tensor, batch: ArenaBatch) -> Metrics:
        outputs, terms = outputs.type_as(self.weight), {}
        if self.heading.size:
            outputs, turned = outputs.split([self.place.size, self.heading.size], dim=-1)
            terms["heading"] = self.heading.loss(turned, self.heading(batch.inputs.headings))
        return terms | {"place": self.place.loss(outputs, self.place(batch.truth.positions))}


def _position_target(arena: Arena, targets: Targets, cells: Cells) -> PositionTarget:
    if targets != "coordinates":
        surround = cells.surround if targets == "centre_surround" else None
        return PlaceCells(arena, cells.n_place, cells.width, surround)
    if arena.period:
        raise SettingError("coordinates jump at a periodic arena's edges. Choose other targets")
    return Coordinates(arena)
