"""Marr's (1971) hippocampus, with the dentate gyrus of McNaughton and Morris (1987) and the
cholinergic switch of Hasselmo et al. (1995).

Entorhinal input cues CA3, which settles and sends CA1 what it recalls. The share of the input that
this lacks sets acetylcholine, a. Then, with the dentate's pattern imposed through the mossy fibres,

    CA3 = winners(a imposed + (1 - a) recalled),
    CA1 = a input + (1 - a) prediction,   ΔW = a y xᵀ.

Synapses saturate at 1, and CA1's cells stand one to one for the entorhinal ones.
"""

from typing import Annotated, ClassVar, NamedTuple

import torch
from pydantic import Field, PositiveFloat
from torch import Tensor

from cogmaps.modeling import SettingError, State
from cogmaps.modeling.memories import Memories, Memory, check_room, signs
from cogmaps.modeling.rules import hebb, winners
from envs.tasks.patterns import PatternSpec

Share = Annotated[float, Field(gt=0, lt=1)]
N_ROUNDS = 3  # of CA3's collaterals


class Response(NamedTuple):
    layers: dict[str, Tensor]  # the (subject, item, unit) activity that a cue would be stored as
    mismatch: Tensor  # (subject, item) from 0 to 1
    acetylcholine: Tensor  # likewise; at 1 it only stores, and at 0 it only recalls
    recalled: Tensor


class Circuit(Memory):
    """`path` has the fixed (post, pre) weights that lead to CA3, and `counts` how many cells fire
    in each layer, from the entorhinal to CA3. A `clamp` holds acetylcholine at that level."""

    def __init__(
        self,
        path: dict[str, Tensor],
        counts: dict[str, int],
        threshold: float,
        width: float,
        clamp: float | None = None,
    ) -> None:
        super().__init__()
        for layer, weights in path.items():
            self.register_buffer(layer, weights)
        self.path, self.counts, self.n_active = list(path), counts, counts["entorhinal"]
        self.threshold, self.width, self.clamp = threshold, width, clamp

    def _fire(self, drive: Tensor, layer: str) -> Tensor:
        return winners(drive, self.counts[layer]) * (drive > 0)

    def respond(self, held: State, cues: Tensor) -> Response:
        x = imposed = cues.relu()
        layers = {"entorhinal": x}
        for layer in self.path:
            imposed = layers[layer] = self._fire(imposed @ self.get_buffer(layer).T, layer)

        cued = _heard(x, held["perforant"])
        recalled = self._fire(cued, "ca3")
        for _ in range(N_ROUNDS):
            recalled = self._fire(cued + _heard(recalled, held["recurrent"]), "ca3")
        prediction = self._fire(_heard(recalled, held["schaffer"]), "entorhinal")

        mismatch = (x * (1 - prediction)).sum(dim=-1) / x.sum(dim=-1).clamp(min=1)
        level = ((mismatch - self.threshold) / self.width).sigmoid()
        level = level if self.clamp is None else torch.full_like(level, self.clamp)
        layers["ca3"] = self._fire(recalled.lerp(imposed, level[..., None]), "ca3")
        return Response(layers, mismatch, level, signs(prediction.lerp(x, level[..., None]) - 0.5))

    def recall(self, held: State, cues: Tensor) -> Tensor:
        return self.respond(held, cues).recalled

    def familiarity(self, held: State, codes: Tensor) -> Tensor:
        return -self.respond(held, codes).mismatch

    def store(self, codes: Tensor) -> State:
        (n, _, size), n_ca3 = codes.shape, len(self.get_buffer("ca3"))
        check_room(n * n_ca3**2)
        shapes = {
            "perforant": (n_ca3, size),
            "recurrent": (n_ca3, n_ca3),
            "schaffer": (size, n_ca3),
        }
        held = {name: codes.new_zeros(n, *shape) for name, shape in shapes.items()}
        for code in codes.split(1, dim=1):
            now = self.respond(held, code)
            x, ca3, rate = code.relu(), now.layers["ca3"], now.acetylcholine[..., None]
            pairs = {"perforant": (x, ca3), "recurrent": (ca3, ca3), "schaffer": (ca3, x)}
            for name, (pre, post) in pairs.items():
                held[name].add_(hebb(pre, rate * post)).clamp_(max=1)
        return held


def _heard(pre: Tensor, weights: Tensor) -> Tensor:
    """Inhibition divides by the number of active inputs."""
    return pre @ weights.mT / pre.sum(dim=-1, keepdim=True).clamp(min=1)


class HippocampalCircuit(Memories):
    """With `no_dentate`, entorhinal cells impose CA3's pattern themselves."""

    layer_meanings: ClassVar = {
        "entorhinal": "entorhinal stands for entorhinal cortex, which gives the hippocampus its "
        "input.",
        "dentate": "dentate stands for the dentate gyrus, whose sparse code keeps similar "
        "patterns apart.",
        "ca3": "ca3 stands for hippocampal area CA3, whose recurrent connections complete a "
        "pattern from a part.",
    }

    def __init__(
        self,
        spec: PatternSpec,
        n_dentate: Annotated[int, Field(ge=2, le=20_000)],
        n_ca3: Annotated[int, Field(ge=2, le=3_000)],
        entorhinal_activity: Share,
        dentate_activity: Share,
        ca3_activity: Share,
        threshold: Share,
        width: PositiveFloat,
    ) -> None:
        counts = {
            "entorhinal": round(entorhinal_activity * spec.size),
            "dentate": round(dentate_activity * n_dentate),
            "ca3": round(ca3_activity * n_ca3),
        }
        if silent := [layer for layer, count in counts.items() if count < 1]:
            raise SettingError(f"no cell would fire. Raise model.{silent[0]}_activity")
        path = {"dentate": torch.randn(n_dentate, spec.size), "ca3": torch.randn(n_ca3, n_dentate)}
        direct, shared = {"ca3": torch.randn(n_ca3, spec.size)}, (counts, threshold, width)
        super().__init__(
            {
                "intact": Circuit(path, *shared),
                "no_dentate": Circuit(direct, *shared),
                "high_acetylcholine": Circuit(path, *shared, clamp=1.0),
                "low_acetylcholine": Circuit(path, *shared, clamp=0.0),
            }
        )
