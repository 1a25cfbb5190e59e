"""The same autoencoder on a walk: its outcome is the next symbol."""

from typing import Annotated, ClassVar

import torch
from einops import rearrange
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor, nn

from cogmaps.modeling import GradientModel, Metrics, Output, Silence, State, known_layers
from envs.batch import Batch, Inputs, Spec
from pred_ae.autoencoder import Autoencoder


class PredictiveAutoencoder(GradientModel):
    """Its cues are the last symbol and the action. Its context is a fading trace of earlier cues,
    which is ours: without it, places that look alike could not be told apart."""

    layer_meanings: ClassVar = {
        "hippocampus": "hippocampus stands for the hippocampal region: a compressed code of the "
        "cues that also predicts what comes next.",
    }
    learns = "one_world"

    def __init__(
        self,
        spec: Spec,
        n_units: PositiveInt,
        persistence: Annotated[float, Field(ge=0, lt=1)],
        outcome_weight: NonNegativeFloat,
    ) -> None:
        super().__init__()
        self.spec, self.persistence = spec, persistence
        self.n_cues = spec.n_symbols + len(spec.actions)
        spread, output_spread = torch.full((2 * self.n_cues + 1,), 0.3), n_units**-0.5
        self.autoencoder = Autoencoder(
            1, spread, n_units, spec.n_symbols, output_spread, outcome_weight
        )

    def initial_state(self, batch_size: int) -> State:
        zeros = self.autoencoder.encoder.new_zeros
        return {
            "symbol": zeros(batch_size, self.spec.n_symbols),
            "trace": zeros(batch_size, self.n_cues),
        }

    def forward(self, inputs: Inputs, state: State, silence: Silence | None = None) -> Output:
        silence = known_layers(silence, "hippocampus")
        trace, going = state["trace"], ~inputs.resets[:, None]
        seen = _one_hot(inputs.observations, self.spec.n_symbols, trace)
        actions = _one_hot(inputs.actions, len(self.spec.actions), trace)
        before = torch.cat([state["symbol"][:, None], seen[:, :-1]], dim=1)
        cues = torch.cat([before, actions], dim=-1)
        cues[:, 0] *= going  # nothing leads into a walk's first step
        trace, traces = trace * going, []
        for cue in cues.unbind(1):
            traces.append(trace)
            trace = self.persistence * torch.maximum(trace, cue)
        x = torch.cat([cues, torch.stack(traces, dim=1)], dim=-1)

        code = self.autoencoder(rearrange(x, "b t i -> 1 (b t) i"))
        if "hippocampus" in silence:
            code = code * ~silence["hippocampus"]
        code, logits = (
            rearrange(y, "1 (b t) i -> b t i", b=len(x))
            for y in (code, self.autoencoder.logits(code))
        )
        expected = nn.functional.logsigmoid(logits[..., x.shape[-1] :])
        return Output(
            expected.log_softmax(dim=-1),
            {"hippocampus": code},
            {"symbol": seen[:, -1], "trace": trace},
            {"logits": logits, "x": x, "outcomes": seen},
        )

    def loss(self, output: Output, batch: Batch, step: int) -> Metrics:
        is_right = output.predictions.argmax(dim=-1) == batch.inputs.observations
        loss = self.autoencoder.loss(**output.extras).mean()
        return {"loss": loss, "accuracy": is_right.float().mean()}


def _one_hot(ids: Tensor, n: int, like: Tensor) -> Tensor:
    return like.new_zeros(*ids.shape, n).scatter(-1, ids[..., None], 1.0)
