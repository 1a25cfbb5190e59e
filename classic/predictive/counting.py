"""What every predictive map starts from: the steps of an exploration, counted."""

from abc import abstractmethod
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from classic.predictive.chains import count_steps, over_actions, transitions
from cogmaps.modeling import (
    FittedModel,
    Floats,
    Ints,
    Metrics,
    Output,
    Silence,
    State,
    known_layers,
    silenced,
)
from cogmaps.modeling.stored import packed, unpacked
from envs.batch import Batch, Inputs, Spec

UNEXPECTED = 1e-6  # the chance given to a step that was never taken


class Counting(FittedModel):
    """Its arrays stay on the host."""

    learns = "one_world"
    sees_nodes = True
    anchor: Tensor  # empty: it tells which device the model is on
    chosen: Tensor  # the nodes whose columns are a layer's units

    def __init__(self, spec: Spec, n_cells: int = 0) -> None:
        super().__init__()
        self.n_nodes, self.n_actions = spec.n_symbols, len(spec.actions)
        self.by_action = sparse.csr_array((self.n_actions * self.n_nodes, self.n_nodes))
        self.known: dict[Any, Any] = {}  # what has been worked out from the counts
        self.register_buffer("anchor", torch.empty(0), persistent=False)
        self.register_buffer("chosen", torch.randperm(self.n_nodes)[:n_cells].sort().values)

    @abstractmethod
    def layers(self) -> dict[str, Floats]:
        """Each layer's (node, unit) activity."""

    @property
    def counts(self) -> sparse.csr_array:
        return over_actions(self.by_action)

    @property
    def cells(self) -> Ints:
        """The node that each unit stands for."""
        return self.chosen.cpu().numpy()

    def refit(self, batch: Batch, step: int) -> Metrics:
        """The loss is the entropy of the next node, in bits."""
        nodes, actions = (x.cpu().numpy() for x in batch.inputs[:2])
        self.by_action, self.known = count_steps(nodes, self.n_nodes, actions, self.n_actions), {}
        steps = self.counts.tocoo()
        surprise = np.log2(steps.sum(axis=1)[steps.row] / steps.data)
        return {"loss": torch.tensor(np.average(surprise, weights=steps.data))}

    def initial_state(self, batch_size: int) -> State:
        return {"node": self.anchor.new_zeros(batch_size, dtype=torch.long)}

    def forward(self, inputs: Inputs, state: State, silence: Silence | None = None) -> Output:
        nodes, actions, resets = (x.cpu().numpy() for x in inputs)
        before = np.column_stack([state["node"].cpu().numpy(), nodes[:, :-1]])
        rows = self.by_action[(actions * self.n_nodes + before).ravel()]
        expected = transitions(rows).astype(np.float32).toarray().reshape(*nodes.shape, -1)
        expected[resets, 0] = 0
        put = self.anchor.new_tensor
        if "layers" not in self.known:
            self.known["layers"] = self.layers()
        silence = known_layers(silence, *self.known["layers"])
        layers = {k: silenced(put(x[nodes]), silence, k) for k, x in self.known["layers"].items()}
        predictions = (put(expected) + UNEXPECTED / self.n_nodes).log().log_softmax(dim=-1)
        return Output(predictions, layers, {"node": inputs.observations[:, -1]})

    def get_extra_state(self) -> dict[str, Any]:
        steps = self.by_action.tocoo()
        return dict(packed({"count": steps.data, "step": np.stack([steps.row, steps.col])}))

    def set_extra_state(self, state: dict[str, Any]) -> None:
        arrays = unpacked(state)
        if (arrays["step"].max(axis=1, initial=0) >= self.by_action.shape).any():
            raise RuntimeError("the stored counts are of another world")
        steps = arrays["count"], tuple(arrays["step"])
        self.by_action, self.known = sparse.csr_array(steps, shape=self.by_action.shape), {}
