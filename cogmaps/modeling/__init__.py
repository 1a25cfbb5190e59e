"""The model contract, and the layers that model families share."""

from cogmaps.modeling.contract import (
    CORRECTION,
    ArenaModel,
    FittedModel,
    GradientModel,
    Metrics,
    Model,
    Output,
    SelfUpdatingModel,
    SettingError,
    Silence,
    State,
    full_precision,
    is_at_hand,
    known_layers,
    silenced,
)
from cogmaps.modeling.fusion import Gaussian, fuse
from cogmaps.modeling.state_graphs import Edges, Plan, StateGraphModel
from cogmaps.modeling.subjects import Diary, Subjects

__all__ = [
    "CORRECTION",
    "ArenaModel",
    "Diary",
    "Edges",
    "FittedModel",
    "Gaussian",
    "GradientModel",
    "Metrics",
    "Model",
    "Output",
    "Plan",
    "SelfUpdatingModel",
    "SettingError",
    "Silence",
    "State",
    "StateGraphModel",
    "Subjects",
    "full_precision",
    "fuse",
    "is_at_hand",
    "known_layers",
    "silenced",
]
