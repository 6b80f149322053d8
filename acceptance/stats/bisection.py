"""Searches for the least value at which a test holds, on whole arrays at once.

The test must be false up to some value and true from there on. All searches are one bisection on whole
numbers. A float is searched by its bit pattern, which rises with it, so any magnitude takes 63 steps at most.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from acceptance.stats.bounds import Floats, Mask

Index = NDArray[np.intp]
Steps = NDArray[np.int64]
Holds = Callable[[Floats, Index], Mask]  # the second argument says which elements are asked about

LARGEST_SIZE = 1e15  # of a number of trials; floats count exactly up to here
_SMALLEST_AMOUNT, _LARGEST_AMOUNT = 1e-120, 1e120
_ROUGH_BITS = 40  # dropping these from a float leaves steps of 0.02%
_AT_ONCE = 128


def bisect(
    holds: Callable[[Steps, Index], Mask],
    below: Steps,
    above: Steps,
    *,
    fan: int = 1,
    closeness: int | None = None,
) -> tuple[Steps, Steps]:
    """Narrow each range until its ends are neighbours. The test fails at `below` and holds at `above`.

    Each round asks about `fan` points of each range. With `closeness`, the ends may stay apart by one part
    in so many.
    """
    below, above = below.copy(), above.copy()
    while (at := np.flatnonzero(above - below > 1 + (below // closeness if closeness else 0))).size:
        low, high = below[at, None], above[at, None]
        probes = np.minimum(low + np.maximum((high - low) // (fan + 1), 1) * np.arange(1, fan + 1), high - 1)
        held = holds(probes.ravel(), np.repeat(at, fan)).reshape(probes.shape)
        above[at] = np.where(held, probes, high).min(axis=1)
        below[at] = np.where(probes < above[at, None], probes, low).max(axis=1)
    return below, above


def _from_guess(
    holds: Callable[[Steps, Index], Mask], guess: Steps, low: int, high: int, stride: Steps
) -> Steps:
    """Stride away from a guess until the answer is passed, and bisect what is left. `high` + 1 if none holds.

    Asking is what costs time, and a guess from a closed form is usually off by one at most.
    """
    below, above = np.full(guess.shape, low - 1), np.full(guess.shape, high + 1)
    at, probe, stride = np.arange(guess.size), guess, np.broadcast_to(stride, guess.shape)
    while at.size:
        held = holds(probe, at)
        above[at[held]], below[at[~held]] = probe[held], probe[~held]
        probe, is_wide = np.where(held, probe - stride, probe + stride), above[at] - below[at] > 2 * stride
        at, probe, stride = at[is_wide], probe[is_wide], np.minimum(stride[is_wide], 2**59) * 4
    return bisect(holds, below, above)[1]


def first_float(holds: Holds, low: Floats, high: Floats) -> Floats:
    """The least float in (low, high] at which `holds`, or `high`. Both ends must be zero or more."""
    below, above = (np.abs(end, dtype=np.float64).view(np.int64) for end in (low, high))
    return bisect(lambda steps, at: holds(steps.view(np.float64), at), below, above)[1].view(np.float64)


def first_whole(holds: Holds, low: Floats, high: Floats) -> Floats:
    """The least whole number in (low, high] at which `holds`, or `high`."""
    below, above = low.astype(np.int64), high.astype(np.int64)
    return bisect(lambda steps, at: holds(steps.astype(np.float64), at), below, above)[1].astype(np.float64)


def for_all(holds: Callable[[Floats], Mask], start: Floats) -> Holds:
    """Adapts a test that needs a value for every element. Those that are not asked about stay at `start`."""

    def of_some(values: Floats, at: Index) -> Mask:
        every = start.copy()
        every[at] = values
        return holds(every)[at]

    return of_some


def least_whole(
    holds: Holds, guess: Floats, *, low: int = 0, high: float = LARGEST_SIZE, stride: Floats | int = 1
) -> Floats:
    """The least whole number from `low` to `high` at which `holds`, or infinity."""
    start = np.ceil(np.clip(np.nan_to_num(guess), low, high)).astype(np.int64)
    strides = np.clip(np.nan_to_num(stride), 1, high).astype(np.int64)
    least = _from_guess(lambda x, at: holds(x.astype(np.float64), at), start, low, int(high), strides)
    return np.where(least > high, np.inf, least)


def least_amount(holds: Holds, guess: Floats, *, rough: bool = False) -> Floats:
    """The least positive float at which `holds`, or infinity. If `rough`, it may be 0.03% too large."""
    dropped = _ROUGH_BITS if rough else 0

    def step(amount: Floats) -> Steps:
        return amount.view(np.int64) >> dropped

    def amount(step: Steps) -> Floats:
        return (step << dropped).view(np.float64)

    low, high = step(np.array([_SMALLEST_AMOUNT, _LARGEST_AMOUNT])).tolist()
    start = step(np.clip(np.nan_to_num(guess), _SMALLEST_AMOUNT, _LARGEST_AMOUNT))
    least = _from_guess(lambda x, at: holds(amount(x), at), start, low, high, np.array(256 if rough else 1))
    return np.where(least > high, np.inf, amount(least))


def least_between(holds: Holds, low: Floats, high: Floats, within: float) -> Floats:
    """A point at which `holds`, or `high`, that is no more than `within` above the least one.

    It suits a test that takes as long over a hundred points as over one, so each round asks about many.
    """
    fan, steps = int(np.clip(_AT_ONCE // max(low.size, 1), 1, 63)), 1
    while np.any((high - low) / steps > within):
        steps *= fan + 1
    width, start = (high - low) / steps, np.zeros(low.shape, dtype=np.int64)
    _, step = bisect(lambda n, at: holds(low[at] + n * width[at], at), start, start + steps, fan=fan)
    return np.where(step < steps, low + step * width, high)
