"""Models whose cells are functions of where the animal is, and the landmarks that some see."""

import math
from abc import abstractmethod

import torch
from einops import rearrange
from torch import Tensor, nn

from cogmaps.modeling import ArenaModel, Output, Silence, State, known_layers, silenced
from envs.arenas.arena import Arena
from envs.arenas.targets import shortest
from envs.arenas.world import ArenaSpec
from envs.batch import ArenaInputs


class Sensing(ArenaModel):
    """It is no integrator: the moves are added up exactly, only to tell what it would sense."""

    anchor: Tensor  # empty: it tells which device the model is on

    def __init__(self, spec: ArenaSpec) -> None:
        super().__init__()
        self.period = spec.arena.period
        self.register_buffer("anchor", torch.empty(0), persistent=False)

    def enter(self, arena: Arena, context: int = 0) -> None:
        self.period = arena.period

    @abstractmethod
    def respond(self, positions: Tensor, headings: Tensor, silence: Silence) -> dict[str, Tensor]:
        """Each layer's (..., unit) activity. It need silence only those that feed another."""

    def initial_state(self, batch_size: int) -> State:
        return {"position": self.anchor.new_zeros(batch_size, 2)}

    def forward(self, inputs: ArenaInputs, state: State, silence: Silence | None = None) -> Output:
        start = torch.where(inputs.resets[:, None], inputs.cues[:, 0, :2], state["position"])
        positions = shortest(start[:, None] + inputs.moves.cumsum(dim=1), self.period)
        layers = self.respond(positions, inputs.headings, silence or {})
        silence = known_layers(silence, *layers)
        layers = {name: silenced(x, silence, name) for name, x in layers.items()}
        return Output(positions, layers, {"position": positions[:, -1]})

    def locate(self, predictions: Tensor, before: Tensor) -> Tensor:
        return torch.full_like(predictions, math.nan)  # it reads out no position of its own


class Landmarks(nn.Module):
    """Cues evenly round the arena. For each, some cells are tuned to its distance, and others to
    both its distance and its bearing from the head. Each of the two codes has unit length."""

    places: Tensor
    distances: Tensor
    bearings: Tensor

    def __init__(self, spec: ArenaSpec, n: int, n_distances: int, n_bearings: int) -> None:
        super().__init__()
        arena, angles = spec.arena, 2 * math.pi * (torch.arange(n) + 0.5) / n
        radius, centre = math.hypot(*arena.size) / 2, torch.tensor(arena.low + arena.size / 2)
        self.width, self.sharpness = 2 * radius / n_distances, (n_bearings / math.pi) ** 2
        fixed = {
            "places": centre.float() + radius * torch.stack([angles.cos(), angles.sin()], dim=1),
            "distances": self.width * (torch.arange(n_distances) + 0.5),
            "bearings": 2 * math.pi * torch.arange(n_bearings) / n_bearings,
        }
        for name, value in fixed.items():
            self.register_buffer(name, value, persistent=False)
        self.sizes = n * n_distances, n * n_distances * n_bearings

    def forward(self, positions: Tensor, headings: Tensor) -> tuple[Tensor, Tensor]:
        x, y = (self.places - positions[..., None, :]).unbind(-1)
        far = (
            (-2 * ((x.hypot(y)[..., None] - self.distances) / self.width).square()).clamp(-30).exp()
        )
        off = (y.atan2(x) - headings[..., None])[..., None] - self.bearings
        both = far[..., None] * (self.sharpness * (off.cos() - 1)).exp()[..., None, :]
        codes = far.flatten(-2), rearrange(both, "... cue far way -> ... (cue far way)")
        return nn.functional.normalize(codes[0], dim=-1), nn.functional.normalize(codes[1], dim=-1)
