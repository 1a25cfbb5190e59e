"""Units that tell apart latent states at one place, and units that code the place alone."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from analysis.spatial.rate_maps import Bools, Floats, Ints, to_rates, totals
from analysis.stats.nulls import ALPHA, p_values

FIELD_LEVEL = 0.5  # of the way from a unit's lowest rate to its highest
LEAST_INDEX = 0.5  # three times the rate
ALIKE = 2 / 3  # the least share of a place cell's rate in one state that it keeps in another there
MOST_PLACES = 0.35
LEAST_VISITS = 5


def state_rates(activity: Floats, states: Ints, n_states: int) -> Floats:
    """(unit, state) from (time, unit); NaN where unvisited."""
    return to_rates(*totals(activity, np.ones(len(states)), states, n_states))


def explained(activity: Floats, labels: Ints) -> Floats:
    """(unit,) the share of variance that the mean for each label accounts for; 0 if silent."""
    means = state_rates(activity, labels, labels.max() + 1)[:, labels]
    shares: Floats = means.var(axis=1) / np.maximum(activity.var(axis=0), 1e-20)
    return shares


def from_zero(activity: Floats) -> Floats:
    """A unit that goes negative is measured from its lowest value."""
    raised: Floats = activity - activity.min(axis=0, initial=0)
    return raised


def same_past(places: Ints, symbols: Ints, actions: Ints, n_steps: int) -> Ints:
    """(time,) a number shared by the steps that agree in their place, symbol and action, and in
    those of the `n_steps` before."""
    steps = np.pad(
        np.stack([places, symbols, actions], 1), ((n_steps, 0), (0, 0)), constant_values=-1
    )
    pasts = sliding_window_view(steps, n_steps + 1, axis=0).reshape(len(places), -1)
    return np.unique(pasts, axis=0, return_inverse=True)[1].ravel()


class Selectivity(NamedTuple):
    states: Ints  # (preferred | other, unit); -1 if no two could be compared
    index_: Floats  # (unit,) (a - b) / (a + b) between them
    p: Floats
    is_cell: Bools
    by_chance: float  # the share of units that pass after a shuffle


def selectivity(
    activity: Floats, states: Ints, pasts: Ints, n_shuffles: int, rng: np.random.Generator
) -> Selectivity:
    """Two states are compared only on visits with the same past, so an echo of recent input cannot
    tell them apart. The first half of the session picks the pair that each unit tells apart best,
    and the second tests it. The null shuffles the two among the visits with one past."""
    n_states, n_units, half = states.max() + 1, activity.shape[1], len(states) // 2
    early = np.nan_to_num(state_rates(activity[:half], states[:half], n_states))
    activity, visits = activity[half:], pd.DataFrame({"past": pasts[half:], "state": states[half:]})
    counts = visits.value_counts().rename("n").reset_index()
    matched = counts.merge(counts, on="past", suffixes=("_a", "_b")).query("state_a != state_b")
    matched = matched.assign(weight=np.minimum(matched["n_a"], matched["n_b"]))
    pairs = [
        (pair, rows.set_index("past"))
        for pair, rows in matched.groupby(["state_a", "state_b"])
        if rows["weight"].sum() >= LEAST_VISITS
    ]
    states = states[half:]
    if not pairs:
        undefined = np.full(n_units, np.nan)
        return Selectivity(np.full((2, n_units), -1), undefined, undefined, undefined > 0, np.nan)

    ends = np.array([pair for pair, _ in pairs]).T
    best = (1.001 * early[:, ends[0]] - early[:, ends[1]]).argmax(axis=1)  # ties go to a field
    indices, rates = np.full((2, 1 + n_shuffles, n_units), np.nan)
    for k in np.unique(best):
        rows, units = pairs[k][1], best == k
        steps = visits[visits["state"].isin(ends[:, k]) & visits["past"].isin(rows.index)]
        steps = steps.sort_values("past", kind="stable")
        past, own = steps["past"].to_numpy(), activity[np.ix_(np.asarray(steps.index), units)]
        orders = np.argsort(past + rng.random((n_shuffles, len(past))), axis=1)
        is_a = (steps["state"] == ends[0, k]).to_numpy()[np.vstack([np.arange(len(past)), orders])]
        weights, n_a, n_b = rows.loc[past, ["weight", "n_a", "n_b"]].to_numpy().T
        a, b = (x * weights / rows["weight"].sum() @ own for x in (is_a / n_a, ~is_a / n_b))
        rates[:, units], indices[:, units] = a, (a - b) / np.where(a + b > 0, a + b, np.nan)
    peak = np.nanmax(state_rates(activity, states, n_states), axis=1)
    passes = (indices >= LEAST_INDEX) & (rates > FIELD_LEVEL * peak)
    p = [p_values(own, indices[1:]) for own in indices[:21]]
    are_cells = passes[: len(p)] & (np.array(p) < ALPHA)
    return Selectivity(ends[:, best], indices[0], p[0], are_cells[0], float(are_cells[1:].mean()))


def recent_input(symbols: Ints, actions: Ints, n_steps: int) -> Ints:
    """(kind, time) the symbol, that together with the action, and those of the `n_steps` before."""
    earlier = (np.roll(symbols, lag) for lag in range(1, n_steps + 1))
    return np.stack([symbols, symbols * (actions.max() + 1) + actions, *earlier])


def place_cells(rates: Floats, places: Ints, inputs: Ints) -> tuple[Bools, Bools]:
    """Which units code the place alone, and which of those peak where several states look alike.
    From (unit, state) rates, each state's place, and its usual `recent_input`.

    Such a unit's fields are few, and in each it fires about equally in all the states that look
    alike. It has none at another place that shares any kind of input with its peak.
    """
    peaks, symbols = np.nan_to_num(rates).argmax(axis=1), inputs[0]
    low, high = np.nanmin(rates, axis=1, keepdims=True), np.nanmax(rates, axis=1, keepdims=True)
    in_field = rates - low > FIELD_LEVEL * (high - low)
    is_here, same_input = places == places[peaks, None], inputs[:, None] == inputs[:, peaks, None]
    elsewhere = same_input & ~is_here  # (kind, unit, state)
    least = pd.DataFrame(rates.T).groupby([places, symbols]).transform("min").to_numpy().T
    fields = in_field @ (places[:, None] == np.unique(places)).astype(float) > 0
    found = (
        ~(in_field & (least < ALIKE * rates)).any(axis=1)
        & ((low <= high / 3) & (high > 0))[:, 0]
        & (fields.sum(axis=1) <= max(MOST_PLACES * fields.shape[1], 1))
        & ~(in_field & elsewhere).any(axis=(0, 2))
    )
    return found, found & ((is_here & same_input[0]).sum(axis=1) >= 2)


def likeliest_symbols(
    edges: Ints, odds: Floats, start: Floats, shows: Ints, symbols: Ints, actions: Ints
) -> Ints:
    """(time,) the guesses of an ideal observer, who knows the (source | action | target, edge)
    graph and what each state `shows`, but not the state. An action leads into its own step."""
    (source, action, target), belief, guesses = edges, start, []
    for t, symbol in enumerate(symbols):
        if t:
            flows = belief[source] * odds * (action == actions[t])
            belief = np.bincount(target, flows, len(shows)).astype(float)
        guesses.append(np.bincount(shows, belief).argmax())
        belief = belief * (shows == symbol)
        belief = belief / belief.sum()
    return np.array(guesses)
