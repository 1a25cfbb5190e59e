# %% [markdown]
# # A recording analysed
#
# This notebook scores the cells of a foraging rat from arrays of positions and spike times. The
# rat is simulated, so we know what each cell really is. To use your own data, replace `time`,
# `positions`, `heading` and `spikes`.
#
# Run it with `python examples/analyse_a_recording.py`, or open it in Jupyter with jupytext. It
# takes under a minute, and writes into `runs/`.

# %%
import numpy as np

import cogmaps
from analysis.behaviour import simulation

# %% [markdown]
# ## The data
#
# The rat forages for 15 minutes in a box of 1 m. Each cell fires Poisson spikes, at about 15 Hz
# where it is most active. The tracking loses one frame in a hundred, which we mark with NaN.

# %%
rng = np.random.default_rng(0)
rat = simulation.forage(side=1.0, minutes=15, rng=rng)
tuning = {
    "grid": simulation.lattice(rat, rng, spacing=0.4),
    "place": simulation.scattered(rat, rng, n_fields=1),
    "border": simulation.border(rat, rng),
    "direction": simulation.head_direction(rat, rng),
    "untuned": simulation.untuned(rat, rng),
}
spikes = {}  # each cell's spike times, in seconds
for name, rate in tuning.items():
    frames = np.repeat(rat.time, simulation.spike_counts(rate, 15, rng).astype(int))
    spikes[name] = frames + simulation.FRAME * rng.uniform(-0.5, 0.5, len(frames))

time, heading = rat.time, rat.heading  # seconds and radians
positions = 100 * rat.xy  # centimetres
positions[rng.random(len(time)) < 0.01] = np.nan

# %% [markdown]
# ## Score the cells
#
# Lost frames and times of rest are dropped. A cell gets a type only if its scores beat those of
# its own spikes, shifted in time against the path. Lengths come out in the unit of the positions.

# %%
result = cogmaps.analyse(time=time, positions=positions, heading=heading, spikes=spikes)
print(result.cells[["unit", "type", "grid_score", "spatial_information"]].round(2))
print({name: count for name, count in result.metrics.items() if name.startswith("dropped/")})

# %% [markdown]
# ## Maps, figures and the report
#
# `maps` is an array of (unit, y, x) in hertz, with NaN where the rat never went. Each of `figures`
# is a matplotlib figure, which you can change before it is saved.

# %%
print(result.maps.shape, list(result.figures))
result.figures["maps_neurons"]

# %%
print(result.report("runs/simulated_rat", figure_format="pdf"))
