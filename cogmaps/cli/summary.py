"""The headline figures, printed when a command ends."""

from typing import TYPE_CHECKING

from cogmaps.reporting.claims import HEADLINES, show

if TYPE_CHECKING:
    from cogmaps.evaluation.outputs import Evaluation

N_SHOWN = 12  # metrics, of a run that has no claim, headline or cells


def print_summary(evaluation: "Evaluation | None") -> None:
    if evaluation is None:
        return
    judged = {verdict.metric: verdict for verdict in evaluation.verdicts}
    headlines = [name for name in evaluation.metrics if name in HEADLINES]
    if not judged and not headlines and evaluation.cells.empty:
        headlines = [name for name in evaluation.metrics if name != "step"][:N_SHOWN]
    width = max([31, *map(len, [*judged, *headlines])])
    for name in dict.fromkeys([*judged, *headlines]):
        claim = f"  {judged[name].condition:<8} {judged[name].word}" if name in judged else ""
        print(f"{name:<{width}} {show(evaluation.metrics.get(name)):>10}{claim}")
    if not judged and not headlines and "type" in evaluation.cells:
        for kind, count in evaluation.cells["type"].value_counts().items():
            print(f"{kind!s:<32}{count:>10}")
    for note in evaluation.notes:
        print(f"note: {note}")
    if evaluation.path:
        print(f"report: {evaluation.path / 'report.html'}")
