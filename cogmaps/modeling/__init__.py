"""The model contract, and the layers that model families share."""

from cogmaps.modeling.contract import (
    GradientModel,
    Metrics,
    Model,
    Output,
    SelfUpdatingModel,
    Silence,
    State,
)

__all__ = ["GradientModel", "Metrics", "Model", "Output", "SelfUpdatingModel", "Silence", "State"]
