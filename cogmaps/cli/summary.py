"""The headline figures, printed when a command ends."""

from typing import TYPE_CHECKING

from cogmaps.evaluation.metrics import controls_by_metric, headlines
from cogmaps.reporting.claims import show

if TYPE_CHECKING:
    from cogmaps.evaluation.outputs import Evaluation

N_SHOWN = 12  # headlines, at most


def print_summary(evaluation: "Evaluation | None") -> None:
    if evaluation is None:
        return
    metrics, meanings = evaluation.metrics, evaluation.meanings
    judged = {verdict.metric: verdict for verdict in evaluation.verdicts}
    defined = [name for name, value in metrics.items() if value is not None]
    names = list(dict.fromkeys([*judged, *headlines(meanings, defined)[:N_SHOWN]]))
    width, controls = max([31, *map(len, names)]), controls_by_metric(meanings)
    for name in names:
        if name in judged:
            remark = f"  {judged[name].condition:<8} {judged[name].word}"
            remark += " (a control)" if name in meanings and meanings[name].control else ""
        else:
            beside = [f"{k} {show(metrics[x])}" for k, x in controls.get(name, {}).items()]
            remark = f"  controls: {', '.join(beside)}" if beside else ""
        print(f"{name:<{width}} {show(metrics.get(name)):>10}{remark}")
    if not judged and "type" in evaluation.cells and evaluation.cells["layer"].nunique() == 1:
        counts = evaluation.cells["type"].value_counts()
        print(f"units of each type: {', '.join(f'{kind} {n}' for kind, n in counts.items())}")
    for note in evaluation.notes:
        print(f"note: {note}")
    if evaluation.path:
        print(f"report: {evaluation.path / 'report.html'}")
