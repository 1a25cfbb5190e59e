"""Does the model infer what it will see along edges that it has never taken?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from analysis.accuracy import accuracy, tenths_seen
from analysis.plots import figures
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Names, Panel, Probe
from cogmaps.evaluation.protocols import ManyWalks, Recording, WorldRecording
from cogmaps.modeling import Model, WalkModel
from envs.world import GraphWorld

KINDS = {
    "zero_shot": "zero-shot",
    "early_zero_shot": "early zero-shot",
    "loop_closure": "loop closure",
    "revisit": "revisit",
}
MIN_STEPS = 20  # for a point on a curve


def correctness(recording: Recording) -> dict[str, np.ndarray]:
    """At each step. The two ideal agents get their expected accuracy: right, or else at chance."""
    b, chance = recording.behaviour, 1 / recording.n_symbols
    return {
        "model": (b["predictions"] == b["observations"]).astype(float),
        "node_agent": np.where(b["node_seen"], 1.0, chance),
        "edge_agent": np.where(b["edge_seen"], 1.0, chance),
    }


class Accuracy(Probe[WorldRecording[GraphWorld]]):
    model_class = WalkModel
    writes = ("coverage.csv", "experience.csv")
    metrics = (
        Metric(
            "zero_shot_accuracy",
            "share correct",
            "Correct predictions of what will be seen (the symbol) on taking an edge for the "
            "first time, into a node that was visited before.",
            controls=("node_agent", "edge_agent"),
            headline=True,
        ),
        Metric(
            "early_zero_shot_accuracy",
            "share correct",
            "Zero-shot accuracy within the first early_steps steps of each walk.",
            controls=("node_agent", "edge_agent"),
            headline=True,
        ),
        Metric(
            "loop_closure_accuracy",
            "share correct",
            "Zero-shot accuracy on edges that were never taken in either direction.",
            controls=("node_agent", "edge_agent"),
            headline=True,
        ),
        Metric(
            "revisit_accuracy",
            "share correct",
            "Correct predictions of the symbol at any node that was visited before.",
            controls=("node_agent", "edge_agent"),
        ),
        Metric(
            "{kind}_events",
            "steps",
            "The number of steps on which the accuracy of the same name is scored.",
        ),
        Metric(
            "gap_to_node_agent",
            "share correct",
            "The absolute difference from the node agent's accuracy, averaged over tenths of the "
            "world's nodes seen.",
        ),
        Metric(
            "gap_to_edge_agent",
            "share correct",
            "The absolute difference from the edge agent's accuracy, averaged over tenths of the "
            "world's nodes seen.",
        ),
    )
    controls = (
        Control(
            "node_agent",
            "An ideal agent that knows the world's structure. It is right at any node that it has "
            "visited, and at chance elsewhere.",
        ),
        Control(
            "edge_agent",
            "An ideal agent that only remembers transitions. It is right along any edge that it "
            "has taken, and at chance elsewhere.",
        ),
    )

    def __init__(
        self, n_walks: PositiveInt = 200, length: PositiveInt = 500, early_steps: PositiveInt = 50
    ) -> None:
        self.protocol = ManyWalks(n_walks, length)
        self.early_steps = early_steps

    def placeholders(self, model: Model, world: GraphWorld) -> Names:
        return {"kind": KINDS}

    def measure(self, recording: WorldRecording[GraphWorld]) -> Findings:
        b = recording.behaviour
        arrives = b["node_seen"] & b["moved"]
        if recording.world.fixed_symbols is not None:
            arrives[:] = False  # no edge is new to a model that was trained in this very world
        time = np.broadcast_to(np.arange(arrives.shape[1]), arrives.shape)
        events = {
            "zero_shot": arrives & ~b["edge_seen"],
            "early_zero_shot": arrives & ~b["edge_seen"] & (time < self.early_steps),
            "loop_closure": arrives & ~b["link_seen"],
            "revisit": b["node_seen"],
        }
        correct = correctness(recording)
        findings = Findings({})
        for kind, steps in events.items():
            findings.metrics[f"{kind}_accuracy"] = accuracy(correct["model"], steps)
            findings.metrics[f"{kind}_events"] = int(steps.sum())
            for agent in ("node_agent", "edge_agent"):
                findings.baselines[f"{agent}/{kind}_accuracy"] = accuracy(correct[agent], steps)

        after_first = time > 0
        n_nodes, n_edges = np.array([(g.n_nodes, g.n_edges) for g in recording.graphs]).T
        tenths = {
            "nodes": tenths_seen(~b["node_seen"], n_nodes),
            "edges": tenths_seen(~b["edge_seen"] & after_first, n_edges),
        }
        rows = []
        for of, tenth in tenths.items():
            for k in range(10):
                steps = (tenth == k) & after_first
                rows.append(
                    {"of": of, "share_seen": (k + 0.5) / 10, "steps": int(steps.sum())}
                    | {name: accuracy(right, steps) for name, right in correct.items()}
                    | {"zero_shot": accuracy(correct["model"], steps & events["zero_shot"])}
                )
        findings.tables["coverage"] = coverage = pd.DataFrame(rows)
        curve = coverage.query(f"of == 'nodes' and steps >= {MIN_STEPS}")
        for agent in ("node_agent", "edge_agent"):
            findings.metrics[f"gap_to_{agent}"] = (curve["model"] - curve[agent]).abs().mean()
        findings.tables["experience"] = pd.DataFrame(
            {"step": time[0]} | {name: right.mean(axis=0) for name, right in correct.items()}
        )
        return findings

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        assert untrained is not None
        scores = {
            "trained": [own.metrics[f"{kind}_accuracy"] for kind in KINDS],
            "untrained": [untrained.metrics[f"{kind}_accuracy"] for kind in KINDS],
        } | {
            agent.replace("_", " "): [own.baselines[f"{agent}/{k}_accuracy"] for k in KINDS]
            for agent in ("node_agent", "edge_agent")
        }
        labels = [f"{KINDS[k]}\n{own.metrics[f'{k}_events']:,} events" for k in KINDS]
        yield Panel(
            "accuracy",
            "Predicting the next symbol",
            "Zero-shot: an edge taken for the first time, into a node already visited. "
            f"Early: within a walk's first {self.early_steps} steps. Loop "
            "closure: the edge is new in both directions. Revisit: any return to a node. The node "
            "agent knows the structure and remembers every node. The edge agent only remembers "
            "the edges it took.",
            figures.grouped_bars(scores, labels, "accuracy"),
            shows=tuple(f"{kind}_accuracy" for kind in KINDS),
        )

        def curves(table: str, x: str) -> pd.DataFrame:
            both = own.tables[table].assign(untrained=untrained.tables[table]["model"])
            names = {"model": "trained", "node_agent": "node agent", "edge_agent": "edge agent"}
            return both.rename(columns=names).set_index(x)

        coverage = curves("coverage", "share_seen").query(f"steps >= {MIN_STEPS}")
        experience = curves("experience", "step").rolling(11, center=True, min_periods=1).mean()
        lines = {f"share of {of} seen": coverage[coverage["of"] == of] for of in ("nodes", "edges")}
        lines["step in a new world"] = experience
        yield Panel(
            "coverage",
            "Accuracy against experience",
            "Accuracy over all steps, first visits included. A model that knows the structure "
            "follows the node agent; one that only remembers transitions follows the edge agent. "
            f"Tenths with fewer than {MIN_STEPS} steps are left out, and the right panel is a "
            "moving mean over 11 steps.",
            figures.accuracy_curves({x: table[list(scores)] for x, table in lines.items()}),
            shows=("gap_to_node_agent", "gap_to_edge_agent"),
        )
