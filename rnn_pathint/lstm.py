"""The LSTM of Banino et al. (2018). Grids are sought in a linear layer under dropout."""

from typing import Annotated, ClassVar

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from cogmaps.modeling import Silence, State, products, silenced
from envs.arenas.world import ArenaSpec
from rnn_pathint.integrator import Integrator
from rnn_pathint.readout import Readout
from rnn_pathint.recurrence import ACTIVATIONS, Activation
from rnn_pathint.settings import Cells, Penalties, Senses, Targets


class LSTM(Integrator):
    """Layer h is the LSTM's output. Layer g reads it and feeds nothing back."""

    layer_meanings: ClassVar = {
        "g": "g stands for medial entorhinal cortex: a linear layer between the path integrator "
        "and the place and head-direction cells that it predicts.",
        "h": "h stands for no particular brain region: it is the output of the recurrent network "
        "that integrates self-motion.",
    }

    readout: Readout

    def __init__(
        self,
        spec: ArenaSpec,
        n_units: PositiveInt,
        n_hidden: PositiveInt,
        activation: Activation,
        dropout: Annotated[float, Field(ge=0, lt=1)],
        senses: Senses,
        gain: PositiveFloat,
        targets: Targets,
        cells: Cells,
        penalties: Penalties,
    ) -> None:
        readout = Readout(spec.arena, n_units, targets, cells, bias=True)
        super().__init__(spec, readout, senses, gain, penalties)
        self.activation = activation
        self.encoder = nn.Linear(readout.out_features, 2 * n_hidden)
        self.cell = nn.LSTM(self.n_senses, n_hidden, batch_first=True)
        nn.init.ones_(self.cell.get_parameter("bias_hh_l0").chunk(4)[1])  # as TensorFlow's forgets
        self.bottleneck = nn.Linear(n_hidden, n_units, bias=False)
        self.dropout = nn.Dropout(dropout)

    def begin(self, cue: Tensor) -> State:
        return dict(zip("hc", self.encoder(self.readout.code(cue)).chunk(2, dim=-1), strict=True))

    def integrate(
        self, sensed: Tensor, state: State, silence: Silence
    ) -> tuple[dict[str, Tensor], State]:
        h, c, path = state["h"][None], state["c"][None], []
        for part in sensed.split(1 if "h" in silence else sensed.shape[1], dim=1):
            activity, (h, c) = self.cell(part, (silenced(h, silence, "h"), c))
            path.append(activity)
        hidden = silenced(torch.cat(path, dim=1), silence, "h")
        g = ACTIVATIONS[self.activation](products.linear(hidden, self.bottleneck.weight))
        return {"g": silenced(g, silence), "h": hidden}, {"h": hidden[:, -1], "c": c[0]}

    def as_read(self, g: Tensor) -> Tensor:
        dropped: Tensor = self.dropout(g)  # in training only: the original is scored with it on
        return dropped

    def penalised(self) -> tuple[Tensor, Tensor]:
        return self.cell.get_parameter("weight_hh_l0"), self.cell.get_parameter("weight_ih_l0")
