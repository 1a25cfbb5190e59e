"""What a predictive map makes of a direction of travel, of walls and of communities."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from einops import reduce
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from analysis.plots.figures import evenly
from analysis.plots.floor_figures import Floor, floors
from analysis.plots.line_figures import Lines, lines
from analysis.remapping import unit_correlations
from analysis.spatial.correlation import map_correlation, pearson
from classic.predictive.chains import count_steps, eigenvectors
from classic.predictive.successor import Successor
from classic.probes.predictive.graphs import floor_of
from classic.probes.predictive.successor import N_SHOWN, MapRecord, W, read_map
from cogmaps.evaluation.metrics import Control, Metric
from cogmaps.evaluation.probe import Findings, Panel, Probe
from envs.graphs.corridors import Hairpin, Track
from envs.graphs.rooms import Communities

N_SHUFFLES = 200


class Shape(Probe[MapRecord[W]]):
    model_class = Successor

    def __init__(self) -> None:
        self.protocol = read_map


class Skew(Shape[Track]):
    world_class = Track
    metrics = (
        Metric(
            "field_shift",
            "steps",
            "How far the mean place field's centre of mass lies ahead of the cell's own node. It "
            "is negative if fields skew against the direction of travel.",
            controls=("both_ways",),
            headline=True,
        ),
    )
    controls = (
        Control(
            "both_ways", "The successor representation with every step also counted backwards."
        ),
    )

    def measure(self, record: MapRecord[Track]) -> Findings:
        n = record.world.largest.n_nodes
        ahead = np.arange(-((n - 1) // 2), (n + 1) // 2)
        nodes = (record.cells + ahead[:, None]) % n
        fields = pd.DataFrame(
            {
                name: np.take_along_axis(record.layers[layer], nodes, axis=0).mean(axis=1)
                for name, layer in (("TD", "sr"), ("both_ways", "both_ways"))
            },
            pd.Index(ahead, name="steps forward from the cell's own node"),
        )
        own, control = ahead @ fields / fields.sum().where(fields.sum() > 0)
        return Findings(
            {"field_shift": own}, {"both_ways/field_shift": control}, details={"": fields}
        )

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        yield Panel(
            "skew",
            "Fields on a track",
            "The mean field. Forward is to the right. In the control, every step is also counted "
            "backwards.",
            lines({"": Lines(own.details[""], "expected future visits")}),
            shows=(*own.metrics, *own.baselines),
        )


class Fragments(Shape[Hairpin]):
    """Pairs of nodes are one step apart, away from the gaps: side by side in an arm, or with a wall
    between them. The control has the eigenvectors of the same box with no walls."""

    world_class = Hairpin
    metrics = (
        Metric(
            "similarity_in_arm",
            "correlation",
            "The mean correlation between the eigenvector codes of two neighbouring nodes in one "
            "arm.",
            controls=("no_walls",),
            headline=True,
        ),
        Metric(
            "similarity_across_wall",
            "correlation",
            "The mean correlation between the eigenvector codes of two neighbouring nodes with a "
            "wall between them.",
            controls=("no_walls",),
            headline=True,
        ),
        Metric(
            "next_arm_correlation",
            "correlation",
            "The correlation between the maps of adjacent arms, which are run in opposite "
            "directions.",
            controls=("no_walls",),
        ),
        Metric(
            "like_arm_correlation",
            "correlation",
            "The correlation between the maps of arms two apart, which are run in the same "
            "direction.",
            controls=("no_walls",),
        ),
    )
    controls = (Control("no_walls", "The eigenvectors of the same box with no inner walls."),)

    def measure(self, record: MapRecord[Hairpin]) -> Findings:
        maze, waves = record.world, record.layers["eigenvectors"]
        box = maze.without_walls
        counts = count_steps(np.column_stack([box.source, box.target]), box.n_nodes)
        open_waves = eigenvectors(counts, 1 + waves.shape[1])[1][:, 1:]
        x, y = box.positions.astype(int).T
        pairs = np.flatnonzero((x < x.max()) & (y >= maze.width) & (y < maze.length - maze.width))
        is_across = (x[pairs] + 1) % maze.width == 0

        def scores(codes: np.ndarray) -> dict[str, float]:
            alike = pd.Series(map_correlation(codes[pairs], codes[pairs + maze.length]))
            pattern = "(arm x y) unit -> arm (y unit)"
            arms = reduce(codes, pattern, "mean", arm=maze.n_arms, x=maze.width)
            return {
                "similarity_in_arm": alike[~is_across].mean(),
                "similarity_across_wall": alike[is_across].mean(),
                "next_arm_correlation": pearson(arms[:-1], arms[1:]),
                "like_arm_correlation": pearson(arms[:-2], arms[2:]),
            }

        rows = [
            [
                floor_of(graph, f"{name}, {k + 1}", codes[:, k])
                for k in evenly(codes.shape[1], N_SHOWN)
            ]
            for name, graph, codes in (
                ("hairpin", maze.largest, waves),
                ("no walls", box, open_waves),
            )
        ]
        control = {f"no_walls/{name}": value for name, value in scores(open_waves).items()}
        return Findings(scores(waves), control, details={"rows": rows})

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        yield Panel(
            "fragments",
            "Eigenvectors in a hairpin maze",
            "Evenly spaced eigenvectors, and those of the same box with no walls.",
            floors(own.details["rows"]),
            shows=(*own.metrics, *own.baselines),
        )


class Clusters(Shape[Communities]):
    """Nodes are grouped by their rows of the SR, into as many clusters as there are communities."""

    world_class = Communities
    metrics = (
        Metric(
            "clustering",
            "adjusted Rand index",
            "How well clusters of the successor representation's rows match the graph's "
            "communities: 1 is perfect, and 0 is chance.",
            controls=("shuffled",),
            headline=True,
        ),
        Metric(
            "boundary_gap",
            "correlation",
            "The mean correlation between the rows of neighbours within a community, less that of "
            "neighbours across a boundary.",
        ),
    )
    controls = (Control("shuffled", "The communities' labels dealt out at random."),)

    def measure(self, record: MapRecord[Communities]) -> Findings:
        graph, community = record.world.largest, record.world.community
        rows, rng = record.layers["sr"], np.random.default_rng(record.seed)
        found = hierarchy.fcluster(hierarchy.ward(pdist(rows)), community.max() + 1, "maxclust")
        null = [adjusted_rand_score(rng.permutation(community), found) for _ in range(N_SHUFFLES)]
        alike = unit_correlations(rows, rows)
        is_within = community[graph.source] == community[graph.target]
        neighbours = alike[graph.source, graph.target]
        return Findings(
            {
                "clustering": adjusted_rand_score(community, found),
                "boundary_gap": neighbours[is_within].mean() - neighbours[~is_within].mean(),
            },
            {"shuffled/clustering": float(np.mean(null))},
            details={"alike": alike, "fields": rows, "graph": graph},
        )

    def draw(self, own: Findings, untrained: Findings | None) -> Iterator[Panel]:
        graph, fields, n = own.details["graph"], own.details["fields"], len(own.details["alike"])
        links = graph.positions[np.column_stack([graph.source, graph.target])]
        shown = [floor_of(graph, f"column {k}", fields[:, k]) for k in evenly(fields.shape[1], 3)]
        matrix = Floor(np.zeros(2), np.full(2, n), links[:0], "similarity", own.details["alike"])
        yield Panel(
            "clusters",
            "Communities",
            "Left: the correlation between each two nodes' rows of the SR, with nodes in order of "
            "community. Right: some columns, drawn on the graph.",
            floors([[matrix, *(replace(floor, walls=links) for floor in shown)]]),
            shows=(*own.metrics, *own.baselines),
        )
