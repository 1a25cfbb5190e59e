"""The README's first figure, from a run each of tem_t_hex and tem_t_hex_signed.

python examples/grid_figure.py MODEL CONTROL docs/grid_cells.png
"""

import sys
from pathlib import Path

import numpy as np

from analysis.cell_types import GRID_SCORE
from analysis.plots.figures import grid_evidence
from analysis.plots.frames import Frame, outline
from cogmaps import Run
from cogmaps.evaluation.probes.cell_panels import grid_examples
from cogmaps.reporting.pages import png


def main(model: str, control: str, out: str) -> None:
    examples, scores = {}, {}
    for name, run in {"TEM-t": Run.open(model), "signed units": Run.open(control)}.items():
        units, maps = run.cells.query("layer == 'g'"), run.maps["g"]
        examples[name] = grid_examples(units, maps, Frame(outline(np.isfinite(maps[0]))))
        scores[name] = units["grid_score"]
    Path(out).write_bytes(png(grid_evidence(examples, scores, GRID_SCORE)))


if __name__ == "__main__":
    main(*sys.argv[1:])
