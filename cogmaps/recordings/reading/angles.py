"""Head direction in radians, from whatever a tracker saved."""

import numpy as np

from analysis.spatial.rate_maps import Bools, Floats
from envs.io.text import UnreadableError

TURN = 7  # radians, with room for rounding


def to_radians(angles: Floats, in_file: str | None, stated: str | None, setting: str) -> Floats:
    """The unit is the one `stated` by the user, or else what the file and its values agree on."""
    named = "deg" if in_file == "°" else (in_file or "")[:3]
    units = {stated} if stated else {named, _evident_unit(angles)} & {"deg", "rad"}
    if len(units) != 1:
        raise UnreadableError(
            f"head direction runs from {np.nanmin(angles):g} to {np.nanmax(angles):g}"
            f"{f', though it is said to be in {in_file}' if units else ''}. "
            f"State its unit with {setting}=deg or rad"
        )
    return np.radians(angles) if "deg" in units else angles


def placeholders(angles: Floats) -> Bools:
    """Where a number such as -1 or 999 stands for a lost frame."""
    values, counts = np.unique(angles[np.isfinite(angles)], return_counts=True)
    if len(values) < 3:
        return np.zeros(len(angles), dtype=bool)
    # A number that lies further from the rest than half a turn, or than they spread.
    rest = values[2:-2] if len(values) > 20 else values
    reach = min(180, max(np.ptp(rest), TURN))
    is_lost = (values < rest[0] - reach) | (values > rest[-1] + reach)
    others = ~is_lost & (values != -1)
    if values[others].min(initial=0) >= 0 or counts[values == -1].sum() > 5 * counts[others].max():
        is_lost |= values == -1
    return np.isin(angles, values[is_lost])


def _evident_unit(angles: Floats) -> str | None:
    """No animal turns less than 7 degrees in a session, or a whole turn between two frames."""
    is_large = abs(angles[np.isfinite(angles)]) > TURN
    if not is_large.any():
        return "rad"
    if is_large.mean() < 0.5:  # radians with wild values, perhaps
        return None
    steps = abs(np.diff(angles))
    wraps = np.nanmax(angles) - np.nanmin(angles) <= 361 and (steps > 180).any()
    return "deg" if wraps or (steps > TURN).sum() > 0.01 * np.isfinite(steps).sum() else None
