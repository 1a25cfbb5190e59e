"""The README's gallery, from a run each of tem_hex, tem_objects and tem_borders.

python examples/cell_gallery.py HEX OBJECTS BORDERS docs/tem_cells.png
"""

import sys
from pathlib import Path

from analysis.plots.figures import evenly, new_figure, unit_scale
from cogmaps import Run
from cogmaps.evaluation.probe import Findings, build_probes
from cogmaps.evaluation.runner import measure
from cogmaps.reporting.pages import png
from cogmaps.store.loading import load_run

N_SHOWN = 10


def findings(folder: str, name: str) -> Findings:
    run = load_run(folder)
    return measure(name, build_probes(run.config.probe)[name], run.model, run)


def main(hexagon: str, objects: str, borders: str, out: str) -> None:
    rows, marks = {}, {}
    run = Run.open(hexagon)
    cells, maps = run.cells, run.maps
    for kind, layer in (("grid", "g"), ("band", "g"), ("place", "p")):
        types = cells.loc[cells["layer"] == layer, "type"]
        rows[f"{kind}\nin {layer}"] = maps[layer][types.str.contains(kind)]
    details = findings(objects, "objects").details
    for kind, layer in (("object_vector", "g"), ("landmark", "p")):
        table, worlds, places, _ = details[layer]
        name, is_kind = f"{kind.replace('_', ' ')}\nin {layer}", table["object_type"] == kind
        rows[name], marks[name] = worlds[-1, is_kind], places[-1]
    worlds, units = findings(borders, "walls").details["g"]
    rows["border\nin g"] = worlds[0, units]

    figure = new_figure(len(rows))
    for row, (name, own) in zip(figure.subplots(len(rows), N_SHOWN), rows.items(), strict=True):
        for axes in row:
            axes.set(xticks=[], yticks=[], frame_on=False)
        row[0].set_ylabel(name, fontsize=8)
        for axes, picture in zip(row, unit_scale(own[evenly(len(own), N_SHOWN)]), strict=False):
            axes.imshow(picture, origin="lower", vmin=0, vmax=1)
            if name in marks:
                axes.plot(*marks[name].T[::-1], "o", ms=5, mfc="none", color="white")
    Path(out).write_bytes(png(figure))


if __name__ == "__main__":
    main(*sys.argv[1:])
