"""Simulated populations of tracks and drives.

A population is a finite list of kinds of cluster, so its true value is known exactly, and a sample of any
size is one multinomial draw.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

from acceptance.qualification.chances import poisson
from acceptance.stats.bounds import Floats

Lengths = Literal["equal", "geometric", "log-normal"]
Misses = Literal["in whole tracks", "in parts of tracks", "one to a track", "in the longest tracks"]
Bursts = Literal["of 1", "of 5", "of 1 to 9", "mostly of 1, rarely of 9"]

BURST_SIZES: dict[Bursts, dict[int, float]] = {
    "of 1": {1: 1.0},
    "of 5": {5: 1.0},
    "of 1 to 9": dict.fromkeys(range(1, 10), 1 / 9),
    "mostly of 1, rarely of 9": {1: 0.9, 9: 0.1},
}
_MEAN_LENGTH = 30
_RAREST = 1e-4  # a rarer count of events is left out, so that the population has a worst drive


@dataclass(frozen=True)
class Population:
    """For each kind of cluster: its events, its trials or exposure, and how common it is."""

    events: Floats
    size: Floats
    share: Floats

    @property
    def truth(self) -> float:
        return float(self.share @ self.events / (self.share @ self.size))

    @property
    def largest(self) -> float:
        """What `largest_cluster` or `largest_exposure` would truthfully say."""
        return float(self.size.max())

    @property
    def burst(self) -> float:
        """What `burst` would truthfully say, for a limit at the true rate."""
        return max(float(np.ceil(np.max(self.events - self.truth * self.size))), 1)

    def truth_up_to(self, cap: int) -> float:
        """The true share where each cluster counts for at most `cap` trials."""
        counted = self.share * np.minimum(self.size, cap)
        return float(counted @ (self.events / self.size) / counted.sum())


def kinds(*rows: tuple[float, float, float]) -> Population:
    """From rows of events, size and share."""
    events, size, share = np.array(rows, dtype=np.float64).T
    return Population(events, size, share / share.sum())


def tracks(lengths: Lengths, misses: Misses, miss_rate: float) -> Population:
    """Tracks of about 30 frames on average, with exactly this share of all frames missed."""
    frames, share = _lengths(lengths)
    at_risk = np.ones(frames.shape)
    if misses == "in the longest tracks":
        longer = np.cumsum((frames * share)[::-1])[::-1] - frames * share
        at_risk = np.clip((miss_rate * (frames @ share) - longer) / (frames * share), 0, 1)
    parts = {"in parts of tracks": (0.1, 0.2, 0.4, 0.8), "one to a track": (1e-9,)}.get(misses, (1.0,))
    missed = [np.ceil(part * frames) for part in parts]
    failing = share * at_risk * miss_rate * (frames @ share) / sum(y @ (share * at_risk) for y in missed)
    clean = np.maximum(share - len(parts) * failing, 0)
    shares = np.concatenate([clean, *[failing] * len(parts)])
    occurs = shares > 0
    events, size = np.concatenate([0 * frames, *missed]), np.tile(frames, len(parts) + 1)
    return Population(events[occurs], size[occurs], shares[occurs] / shares.sum())


def _lengths(lengths: Lengths) -> tuple[Floats, Floats]:
    if lengths == "equal":
        return np.array([float(_MEAN_LENGTH)]), np.ones(1)
    edges = np.unique(np.geomspace(1, 400 if lengths == "geometric" else 2000, 32).round())
    if lengths == "geometric":
        below = -np.expm1(-edges / _MEAN_LENGTH)
    else:
        below = special.ndtr(np.log(edges / _MEAN_LENGTH) + 0.5)  # σ = 1
    return edges, np.diff(below, prepend=0) / below[-1]


def windows(lengths: Sequence[int], failed: int, of: int, start: float, stay: float) -> Population:
    """Sliding windows over tracks of these lengths, on which a miss follows a detection with the chance
    `start`, and another miss with the chance `stay`."""
    rows = []
    for length in lengths:
        missed = (np.arange(2**length)[:, None] >> np.arange(length)) & 1  # every possible track
        chance = np.where(np.pad(missed, ((0, 0), (1, 0)))[:, :-1], stay, start)
        probability = np.where(missed, chance, 1 - chance).prod(axis=1)
        bad = sliding_window_view(missed, min(of, length), axis=1).sum(axis=2) >= min(failed, length)
        rows += [(y, bad.shape[1], p) for y, p in enumerate(np.bincount(bad.sum(axis=1), probability)) if p]
    return kinds(*rows)


def drives(
    bursts: Bursts, events_a_drive: float, *, rates: Sequence[tuple[float, float]] = ((1, 1),)
) -> Population:
    """Drives of 50, 100 or 150 km. `rates` holds relative rates, each with its share of the drives."""
    sizes = np.zeros(max(BURST_SIZES[bursts]) + 1)
    sizes[list(BURST_SIZES[bursts])] = list(BURST_SIZES[bursts].values())
    causes_a_km = events_a_drive / 100 / float(sizes @ np.arange(len(sizes))) / sum(r * s for r, s in rates)
    rows = []
    for km in (50, 100, 150):
        for rate, share in rates:
            events = _compound(causes_a_km * rate * km, sizes)
            rows += [(y, km, p * share) for y, p in enumerate(events) if p > _RAREST]
    return kinds(*rows)


def _compound(mean: float, sizes: Floats) -> Floats:
    """The distribution of the total of a Poisson number of bursts."""
    most = int(poisson(mean).values[-1] + 1) * len(sizes)
    return np.fft.irfft(np.exp(mean * (np.fft.rfft(sizes, most) - 1)), most)
