"""Bounds on how a release differs from its baseline, where the two are independent samples.

The exact limits of the parts are combined by square-and-add (MOVER: Zou and Donner, 2008). That takes
each part's way to its limit for a multiple of its standard error, which it is not where the way runs into
0 or 1. Plain square-and-add then passes too often, so `_reach` widens it there, and hardly anywhere else.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from acceptance.stats.bisection import first_float, for_all
from acceptance.stats.bounds import Bounds, Floats, quotient
from acceptance.stats.exact import clopper_pearson, garwood

_LARGEST_RATIO = 1e100


class Part(NamedTuple):
    """A proportion or a rate, with its exact bounds."""

    estimate: Floats
    bounds: Bounds
    grain: Floats  # what one event adds to the estimate
    normal_margin: Floats  # the way to either limit by the normal approximation
    top: float  # the most that it can be


def proportion(events: Floats, trials: Floats, *, risk: float) -> Part:
    half = 0.5 / np.maximum(trials, 1)
    share = np.clip(events / trials, half, 1 - half)  # all or none is no sign of a small variance
    margin = -scipy.special.ndtri(risk) * np.sqrt(share * (1 - share) / trials)
    return Part(events / trials, clopper_pearson(events, trials, risk=risk), 1 / trials, margin, 1.0)


def rate(events: Floats, exposure: Floats, *, risk: float) -> Part:
    margin = -scipy.special.ndtri(risk) * np.sqrt(events) / exposure
    return Part(events / exposure, garwood(events, exposure, risk=risk), 1 / exposure, margin, np.inf)


# Bounds on (new − factor × baseline), for any factor.
Contrast = Callable[[Floats], Bounds]


def unpaired(new: Part, baseline: Part) -> Contrast:
    return lambda factor: _square_and_add(new, baseline, factor)


def ratio(contrast: Contrast, estimate: Floats) -> Bounds:
    """The factors at which the contrast is shown to be below, or above, zero; ∞ or 0 if there is none."""
    start = np.clip(np.nan_to_num(estimate, nan=1.0), 0, _LARGEST_RATIO)
    upper = first_float(
        for_all(lambda r: contrast(r).upper <= 0, start), start, np.full(start.shape, _LARGEST_RATIO)
    )
    lower = first_float(for_all(lambda r: contrast(r).lower <= 0, start), np.zeros(start.shape), start)
    # A part without events has a lower limit of 0, which only rounding could show to be exceeded.
    return Bounds(np.where(estimate > 0, lower, 0), np.where(np.isfinite(estimate), upper, np.inf))


def rate_ratio(
    events: Floats, exposure: Floats, other: Floats, other_exposure: Floats, *, risk: float
) -> Bounds:
    """Exact bounds on the ratio of two Poisson rates, conditional on the total of their events."""
    share = clopper_pearson(events, events + other, risk=risk)
    rest = clopper_pearson(other, events + other, risk=risk)
    with np.errstate(over="ignore"):  # with next to no event in the baseline, the upper bound is infinite
        odds = Bounds(quotient(share.lower, rest.upper), quotient(share.upper, rest.lower, np.inf))
        return odds.scaled(other_exposure / exposure)


class _Step(NamedTuple):
    """A part's way from its estimate to one of its limits. Lengths are times the part's weight."""

    length: Floats
    normal_length: Floats
    grain: Floats
    room_used: Floats  # the share of the way to 0, or to the top


def _step(part: Part, weight: Floats) -> _Step:
    rises, size = weight > 0, np.abs(weight)
    end = np.where(rises, part.bounds.upper, part.bounds.lower)
    way, room = np.abs(end - part.estimate), np.where(rises, part.top - part.estimate, part.estimate)
    return _Step(size * way, size * part.normal_margin, size * part.grain, quotient(way, room))


def _square_and_add(new: Part, baseline: Part, factor: Floats) -> Bounds:
    centre, ones = new.estimate - factor * baseline.estimate, np.ones(factor.shape)
    down, up = (_reach(_step(new, sign * ones), _step(baseline, -sign * factor)) for sign in (-1, 1))
    return Bounds(centre - down, centre + up)


def _reach(first: _Step, second: _Step) -> Floats:
    """The root of the sum of the squared steps, widened, but never beyond their plain sum."""
    # Two steps that each use up their room must add up.
    squares = 2 * first.room_used * second.room_used * first.length * second.length
    for step, other in ((first, second), (second, first)):
        # One lucky event in a small sample moves the sum far, and its short step would vanish in the root.
        coarseness = quotient(np.maximum(step.grain - other.grain * (other.length > 0), 0), step.grain)
        squares = (
            squares + step.length**2 + coarseness * np.maximum(step.normal_length**2 - step.length**2, 0)
        )
    reach: Floats = np.minimum(np.sqrt(squares), first.length + second.length)
    return reach
