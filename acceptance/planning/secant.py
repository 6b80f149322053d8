"""The secant method, for the smooth curves of plans on uneven clusters."""

from collections.abc import Callable

import numpy as np

from acceptance.stats.bisection import Index
from acceptance.stats.bounds import Floats

_MOST_SECANTS, _CLOSE = 40, 0.003


def crossing(gap: Callable[[Floats, Index], Floats], guess: Floats, low: Floats | float) -> Floats:
    """Where a smooth, rising `gap` is zero, to about 0.001, or `low`. Both should be logarithms.

    This is the secant method, with its slopes and steps held to what such curves can have.
    """
    found, lows = np.maximum(guess, low), np.broadcast_to(low, guess.shape)
    at, slope = np.arange(guess.size), np.full(guess.shape, 0.7)
    value = gap(found, at)
    for _ in range(_MOST_SECANTS):
        step = np.maximum(np.clip(-value / slope, -2, 2), lows[at] - found[at])
        found[at] += step
        still_open = np.abs(step) > _CLOSE
        at, step, before = at[still_open], step[still_open], value[still_open]
        if not at.size:
            break
        value = gap(found[at], at)
        slope = np.clip((value - before) / step, 0.02, 5)
    return found
