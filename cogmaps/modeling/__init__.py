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
    can_branch_on,
    full_precision,
    known_layers,
    silenced,
)
from cogmaps.modeling.fusion import Gaussian, fuse
from cogmaps.modeling.state_graphs import Edges, Plan, StateGraphModel
from cogmaps.modeling.subjects import Subjects, TrialLog

__all__ = [
    "CORRECTION",
    "ArenaModel",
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
    "TrialLog",
    "can_branch_on",
    "full_precision",
    "fuse",
    "known_layers",
    "silenced",
]
