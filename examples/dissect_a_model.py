# %% [markdown]
# # A model dissected
#
# This notebook trains a model in which place cells sum the input of five grid modules (Rolls,
# Stringer and Elliot 2006). It then records the model on a path of our own, and asks what becomes
# of the place cells when some of the modules are silenced.
#
# Run it with `python examples/dissect_a_model.py`, or open it in Jupyter with jupytext. It takes
# under a minute, and writes into `runs/`.

# %%
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import cogmaps
from analysis.behaviour import simulation

# %% [markdown]
# ## Train
#
# The settings are those of the command line. We leave out the usual evaluation, because we are
# about to make our own.

# %%
run = cogmaps.train("experiment=grid_to_place", "model.n_units=32", "evaluate=false")
print(run.world.describe())
print(run.layers)

# %% [markdown]
# ## Record on a path of our own
#
# The path is that of a simulated rat, in a box whose centre is at (0, 0). Each row is a position in
# metres and one step of the model, and we keep every fourth to match the pace of training.
# `cue_every` tells the model its true position again after every 100 steps. That matters to a
# learned path integrator, which drifts, and changes nothing here.

# %%
path = simulation.forage(side=2.18, minutes=40, rng=np.random.default_rng(0)).xy[::4]
intact = run.record(path=path, cue_every=100)["p"]
print(intact.activity.shape)  # (time, unit)

# %% [markdown]
# ## Silence some grid modules
#
# Layer `g` holds the five modules in order, from the finest to the coarsest. We silence all but
# the finest two, and record the place cells of layer `p` again on the same path.

# %%
module = np.arange(run.layers["g"]) // run.config.model["module_size"]
lesioned = run.record(path=path, cue_every=100, silence={"g": module >= 2})["p"]

# %% [markdown]
# ## Score the cells
#
# Fine grids repeat within the box. Without the coarse ones, a cell cannot tell those repeats
# apart, so it should have more fields, and fewer cells should pass as place cells.

# %%
results = {
    "intact": cogmaps.analyse(intact, "probe=[cells]"),
    "lesioned": cogmaps.analyse(lesioned, "probe=[cells]"),
}
summary = pd.DataFrame(
    {
        "share of place cells": {k: r.metrics["p/place_fraction"] for k, r in results.items()},
        "fields per cell": {k: r.cells["n_fields"].mean() for k, r in results.items()},
    }
)
print(summary.round(2))

# %% [markdown]
# ## Draw them
#
# `maps` is an array of (unit, y, x). The standard figures are in `figures`, and `report` writes
# them to a folder with the tables.

# %%
figure = Figure(figsize=(9, 3.2), layout="constrained")
for row, (name, result) in zip(figure.subplots(2, 6), results.items(), strict=True):
    row[0].set_ylabel(name)
    for unit, axes in enumerate(row):
        axes.imshow(result.maps[unit], origin="lower")
        axes.set(xticks=[], yticks=[], title=f"unit {unit}")
figure.savefig(run.path / "lesion.png")
print(results["lesioned"].report(run.path / "lesion"))

# %%
results["intact"].figures["maps_p"]
