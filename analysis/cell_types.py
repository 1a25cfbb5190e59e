"""The rules that name a unit. A score alone never does: smooth noise passes most of them."""

import numpy as np
import pandas as pd

from analysis.session import Session
from analysis.stats.nulls import ALPHA

SPATIAL_TYPES = ("grid", "square", "band", "border", "place")
TYPES = (*SPATIAL_TYPES, "head_direction", "speed", "object_vector")
UNDETERMINED = "undetermined"
KINDS = (*TYPES, UNDETERMINED)

GRID_SCORE = 0.8  # a few fields placed at random often reach 0.3
MANY_REPEATS, NOISY_GRID_SCORE = 8, 0.4  # many do not, and few spikes lower a true grid's
MIN_REPEATS, FEW_REPEATS = 1.9, 3
MAX_ELLIPTICITY = 1.4  # so that a stretch of 1.3 passes, measured with some error
FIELDS_FOUND = 0.6  # of those that the lattice predicts
STABILITY = 0.5


def has_type(table: pd.DataFrame, kind: str) -> pd.Series:
    """For each row of a cell table, whether `kind` is among its types."""
    return table["type"].str.contains(kind)


def is_stable(table: pd.DataFrame, session: Session) -> pd.Series:
    """The map agrees between the two halves of the session, or of a rough map's bins."""
    if session.signal == "maps":
        return (table["n_fields"] > 0) & (table.get("chequerboard_correlation", 1) > STABILITY)
    if session.is_noisy and table["stability_p"].notna().any():
        return table["stability_p"] < ALPHA
    return (table["stability"] > STABILITY) & ~(table["stability_p"] >= ALPHA)


def fits_lattice(table: pd.DataFrame) -> pd.Series:
    """The map is close to its fitted lattice, and has most of the fields that this predicts."""
    # The fewer the fields, the better some lattice fits them by chance.
    is_close = table["grid_fit"] > (0.9 / table["grid_repeats"] ** 0.5).clip(upper=0.65) ** 0.5
    return is_close & (table["grid_fields_found"] > FIELDS_FOUND * table["grid_fields_expected"])


def cell_types(table: pd.DataFrame, session: Session, n_shuffles: int) -> pd.Series:
    """For each row of a cell table, its types joined by "+", or "none"."""

    def significant(score: str) -> pd.Series:
        return (table[f"{score}_p"] < ALPHA) | (not n_shuffles)

    def passes(score: str, least: float) -> pd.Series:
        size = table[score].abs() if score == "speed_score" else table[score]
        return (size > least) & significant(score)

    stable, n_fields = is_stable(table, session), table["n_fields"]
    grid, too_coarse = _lattices(table, session.is_noisy)
    if session.is_noisy:
        grid &= significant("lattice_score") | significant("grid_score")
    # The fields of two smooth crossed waves run together, so their count is no guide.
    repeats = table["band_score"].between(np.where(n_fields >= 4, 0.2, 0.3), 0.6)
    found = {
        "grid": grid & stable,
        "square": passes("square_score", GRID_SCORE) & repeats & stable & ~grid,
        "band": passes("band_score", 0.6) & (n_fields >= 2) & stable & ~grid,
    }
    # A small field against a wall passes the score alone, and so does one that fills the arena.
    is_strip = (table.get("wall_coverage", 0) >= 0.5) & (table["field_share"] < 0.5)
    found["border"] = passes("border_score", 0.5) & is_strip & stable
    found["place"] = _is_place(table, session, n_shuffles) & stable
    found["place"] &= ~(found["grid"] | found["band"] | found["border"])
    for one_way in table.filter(regex="^type_"):
        found["place"] |= table[one_way] == "place"
    found["head_direction"] = passes("head_direction_score", 0.2)
    found["head_direction"] &= table.get("head_direction_score_in_place", 0) > 0.15
    found["speed"] = passes("speed_score", 0.2)
    if "speed_score_in_place" in table:  # a field where the animal slows down is not speed tuning
        in_place = table["speed_score_in_place"] * np.sign(table["speed_score"])
        found["speed"] &= in_place > 0.15
    if "object_room_score" in table:
        follows = table["object_vector_score"] > table["object_room_score"]
        found["object_vector"] = passes("object_vector_score", 0.4) & follows
        found["place"] &= ~found["object_vector"]
    others = found["square"] | found["band"] | found["border"]
    found[UNDETERMINED] = too_coarse & stable & (n_fields >= 2) & ~others
    rows = pd.DataFrame(found).to_dict("records")
    return pd.Series(["+".join(str(name) for name in row if row[name]) or "none" for row in rows])


def _is_place(table: pd.DataFrame, session: Session, n_shuffles: int) -> pd.Series:
    """One or two compact fields, which say something of place."""
    in_corridors = not session.space.planar and session.space.edges is None
    is_tuned = table["spatial_information"] > 0.25
    if session.is_noisy:  # a background rate, or a floor of noise, dilutes the information
        is_tuned |= table["peak_rate"] > 2 * table["mean_rate"]
    if n_shuffles:  # in corridors a unit has three tries: each direction, and both together
        alpha = max(ALPHA / 3, 1 / n_shuffles) if in_corridors else ALPHA
        is_tuned &= table["spatial_information_p"] < alpha
    return (
        is_tuned
        & table["n_fields"].between(1, 2)
        & (table["field_share"] < (0.5 if in_corridors else 0.35))  # more is fields run together
        & (table.get("field_length", 0) < 0.85)
        & (table["place_selectivity"] > 0.5 if session.symbols is not None else True)
    )


def _lattices(table: pd.DataFrame, is_noisy: bool) -> tuple[pd.Series, pd.Series]:
    """Maps that are a lattice, and those that may be one too coarse for the arena to show."""
    repeats, n_found = table["grid_repeats"], table["grid_fields_found"]
    score = table[["grid_score", "grid_score_unstretched"]].max(axis=1)
    fits = fits_lattice(table) & (table["grid_ellipticity"] <= MAX_ELLIPTICITY)
    least = np.where(is_noisy & (repeats >= MANY_REPEATS), NOISY_GRID_SCORE, GRID_SCORE)
    all_there = n_found == table["grid_fields_expected"]
    enough = (n_found >= 4) | ((n_found == 3) & all_there & (table["grid_fit"] > 0.9))
    grid = fits & (score > least) & (repeats >= MIN_REPEATS) & enough
    may_be = (all_there & (n_found >= 2)) | ((n_found >= 3) & (score > GRID_SCORE))
    return grid, fits & ~grid & may_be & (repeats < FEW_REPEATS)
