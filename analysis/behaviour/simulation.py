"""A foraging rat and cells of known kinds, for measuring how often each kind is found.

Lengths are in metres, with the origin in the middle of the arena.
"""

import cmath
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal
from scipy.spatial import KDTree

from analysis.spatial.rate_maps import Floats

FRAME = 0.04  # seconds
PACE = 0.18  # m/s on average, pauses included
BACKGROUND = 0.02  # of the peak rate
UNEVEN = 0.35  # s.d. of the log of a field's peak, as among a real grid cell's fields
JITTER = 0.03  # s.d. of a grid field's place, in spacings
CALCIUM_DECAY = 0.6  # seconds


class Path(NamedTuple):
    time: Floats
    xy: Floats
    heading: Floats
    speed: Floats
    side: float  # of the square arena, or the diameter of the round one
    is_round: bool


def forage(side: float, minutes: float, rng: np.random.Generator, is_round: bool = False) -> Path:
    """Smooth runs and pauses, turning away at the walls. The head sways about the course."""
    n = round(60 * minutes / FRAME)

    def drift(seconds: float) -> Floats:
        smooth: Floats = ndimage.gaussian_filter1d(rng.normal(size=n), seconds / FRAME)
        return smooth / float(smooth.std())

    speed = np.maximum(drift(1) + 1.2, 0.02)
    speed *= PACE / speed.mean()
    here, course, points = 0j, 1 + 0j, []
    for step, turn in zip(speed * FRAME, np.exp(1.5j * FRAME * drift(0.3)), strict=True):
        course *= turn
        while _reach(here + step * course, is_round) > side / 2:
            course *= cmath.exp(1j * rng.normal())
        here += step * course
        points.append((here.real, here.imag, cmath.phase(course)))
    x, y, courses = np.transpose(points)
    heading = courses + 0.5 * drift(0.5)
    return Path(FRAME * np.arange(n), np.stack([x, y], axis=1), heading, speed, side, is_round)


def _reach(point: complex, is_round: bool) -> float:
    return abs(point) if is_round else max(abs(point.real), abs(point.imag))


def _fields(path: Path, centres: Floats, width: float, rng: np.random.Generator) -> Floats:
    distance, nearest = KDTree(centres).query(path.xy)
    peaks = rng.lognormal(0, UNEVEN * (len(centres) > 1), len(centres))
    rates: Floats = peaks[nearest] * np.exp(-((distance / width) ** 2) / 2)
    return rates


def lattice(
    path: Path, rng: np.random.Generator, spacing: float, stretch: float = 1.0, angle: float = 60.0
) -> Floats:
    """Fields along two axes `angle` degrees apart, stretched in a random direction."""
    reach = int(path.side / spacing) + 3
    steps = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T + rng.random(2)
    nodes = steps @ [1, np.exp(1j * np.radians(angle))] * np.exp(2j * np.pi * rng.random())
    nodes = (nodes.real * stretch**0.5 + 1j * nodes.imag / stretch**0.5) * np.exp(7j * rng.random())
    centres = np.stack([nodes.real, nodes.imag], axis=1) + rng.normal(0, JITTER, (len(nodes), 2))
    return _fields(path, spacing * centres, spacing * rng.uniform(0.12, 0.18), rng)


def scattered(path: Path, rng: np.random.Generator, n_fields: int) -> Floats:
    """Fields of 6 to 12 cm s.d. at random places, none on top of another."""
    width = rng.uniform(0.06, 0.12) * (path.side / max(n_fields / 3, 1)) ** 0.5
    centres: list[Floats] = []
    for spot in path.xy[rng.choice(len(path.xy), 200)]:
        if len(centres) < n_fields and all(np.hypot(*spot - c) > 4 * width for c in centres):
            centres.append(spot)
    return _fields(path, np.array(centres), width, rng)


def band(path: Path, rng: np.random.Generator) -> Floats:
    angle, wavelength = rng.uniform(0, np.pi), path.side * rng.uniform(0.2, 0.4)
    phase = path.xy @ [np.cos(angle), np.sin(angle)] / wavelength + rng.random()
    rates: Floats = np.cos(np.pi * phase) ** 2
    return rates


def border(path: Path, rng: np.random.Generator) -> Floats:
    """Along one wall, or along a third of a round one."""
    turned = path.xy @ [1, 1j] * 1j ** rng.integers(4)
    gap = path.side / 2 - (abs(turned) if path.is_round else turned.real)
    facing = abs(np.angle(turned)) < np.pi / 3 if path.is_round else True
    rates: Floats = facing * np.exp(-((gap / rng.uniform(0.06, 0.12)) ** 2))
    return rates


def head_direction(path: Path, rng: np.random.Generator) -> Floats:
    rates: Floats = np.exp(rng.uniform(1, 4) * (np.cos(path.heading - rng.uniform(0, 7)) - 1))
    return rates


def untuned(path: Path, rng: np.random.Generator) -> Floats:
    """A rate that wanders over seconds, whatever the animal does."""
    noise = ndimage.gaussian_filter1d(rng.normal(size=len(path.time)), rng.uniform(0.3, 3) / FRAME)
    rates: Floats = 0.15 * np.exp(0.7 * noise / noise.std())
    return rates


# Each gives a rate at every sample, as a share of the peak.
OTHER_KINDS: dict[str, Callable[[Path, np.random.Generator], Floats]] = {
    "place": lambda path, rng: scattered(path, rng, 1),
    "scattered": lambda path, rng: scattered(path, rng, int(rng.integers(3, 9))),
    "square": lambda path, rng: lattice(path, rng, path.side * rng.uniform(0.2, 0.4), angle=90),
    "band": band,
    "border": border,
    "head_direction": head_direction,
    "speed": lambda path, _: path.speed / np.quantile(path.speed, 0.99),
    "untuned": untuned,
}


def spike_counts(tuning: Floats, peak_rate: float, rng: np.random.Generator) -> Floats:
    """Poisson counts in each frame, for (time, unit) shares of the peak rate in Hz."""
    return rng.poisson(FRAME * peak_rate * (tuning + BACKGROUND)).astype(float)


def fluorescence(counts: Floats, rng: np.random.Generator) -> Floats:
    """One spike in five starts a transient, which is five times the s.d. of the noise."""
    events = rng.binomial(counts.astype(int), 0.2)
    traces: Floats = signal.lfilter([1], [1, -np.exp(-FRAME / CALCIUM_DECAY)], events, axis=0)
    return traces + rng.normal(0, 0.2, counts.shape)
