"""Bounds on clusters that hold however often one looks at growing data.

A bet of the share λ of a wealth is placed on each cluster, which multiplies it by 1 + λ·(θ·m − y)/y₀. If θ is
the true value the game is fair, so the wealth ever reaches 1/risk with a chance of at most `risk` (Ville,
1939), and every θ at which it stands that high is ruled out. Each bet follows from θ and from a value that
was fixed before testing: the expected one towards a pass, and a few beyond the limit towards a fail.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import scipy

from acceptance.stats.bisection import first_float, for_all
from acceptance.stats.bounds import Bounds, Floats, Mask, floats
from acceptance.stats.units import Units

_WORSE = (1.25, 2.0, 4.0, 16.0)  # times the limit's odds, or times the limit of a rate
_LARGEST_RATE = 1e150


def betting_share(
    units: Units, largest: Floats, *, expect: float, limit: float, risk: float, verdicts_only: bool
) -> Bounds:
    """Bounds on the share of failures. With one trial a cluster, a bet's wealth is the likelihood ratio."""

    def wealth(units: Units, alternative: float, theta: Floats) -> Floats:
        theta = np.clip(theta, 1e-300, 1 - 1e-16)
        return _log_wealth(units, (theta - alternative) / (theta * (1 - theta)) / largest, theta, 0.0)

    worse = [limit * times / (1 - limit + limit * times) for times in _WORSE]
    high, low = units.outward(upward=True), units.outward(upward=False)
    estimate = np.minimum(units.total(units.y) / units.total(units.m), 1)
    return _not_ruled_out(
        partial(wealth, high, expect),
        [partial(wealth, low, each) for each in worse],
        estimate,
        limit,
        1.0,
        risk,
        verdicts_only,
    )


def chance_of_winning(units: Units, *, expect: float, limit: float, risk: float) -> Floats:
    """For a plan: the chance that units like these, of at most one trial, pass at one look.

    The logarithm of the wealth is taken to be normal.
    """
    stake = (limit - expect) / (limit * (1 - limit))
    gains = np.log1p(np.maximum(stake * (limit * units.m - units.y), -1 + 1e-12))
    total = units.total(gains)
    scatter = units.total((gains - (total / units.total(1.0))[units.slice]) ** 2)
    chance: Floats = scipy.special.ndtr((total + math.log(risk)) / np.sqrt(np.maximum(scatter, 1e-24)))
    return chance


def betting_rate(
    units: Units,
    exposure: Floats,
    burst: float,
    *,
    expect: float,
    limit: float,
    risk: float,
    verdicts_only: bool,
) -> Bounds:
    """Bounds on a rate with a limit from above. Units of an event log have no exposure of their own."""

    def wealth(units: Units, fixed: Floats | float, alternative: float, theta: Floats) -> Floats:
        theta = np.maximum(theta, 1e-150)
        return _log_wealth(units, (theta - alternative) / theta / burst, theta, fixed)

    # Nothing limits a cluster's exposure, so a bet on many events takes all of the exposure as given.
    events = replace(units.outward(upward=False), m=units.m * 0)
    for_upper = partial(wealth, units.outward(upward=True), exposure * (units.total(units.m) == 0), expect)
    for_lower = [partial(wealth, events, exposure, limit * times) for times in _WORSE]
    bounds = _not_ruled_out(
        for_upper, for_lower, units.total(units.y) / exposure, limit, _LARGEST_RATE, risk, verdicts_only
    )
    return Bounds(bounds.lower, np.where(bounds.upper < _LARGEST_RATE, bounds.upper, np.inf))


def _log_wealth(units: Units, stake: Floats, theta: Floats, exposure: Floats | float) -> Floats:
    """`exposure` belongs to no unit, and counts as a great many small ones without events."""
    gain = np.maximum(stake[units.slice] * (theta[units.slice] * units.m - units.y), -1)
    with np.errstate(divide="ignore"):
        return units.total(np.log1p(gain)) + stake * theta * exposure


def _not_ruled_out(
    for_upper: Callable[[Floats], Floats],
    for_lower: Sequence[Callable[[Floats], Floats]],
    estimate: Floats,
    limit: float,
    end: float,
    risk: float,
    verdicts_only: bool,
) -> Bounds:
    """Each search starts at the limit, so that a verdict rests on the wealth there and nowhere else."""
    needed, limits = -math.log(risk), floats(limit, estimate)[0]

    def is_too_high(theta: Floats) -> Mask:
        return for_upper(theta) >= needed

    def is_possible(theta: Floats) -> Mask:
        mean = scipy.special.logsumexp([wealth(theta) for wealth in for_lower], axis=0) - math.log(
            len(for_lower)
        )
        return np.asarray(mean < needed)

    passes, fails = is_too_high(limits) & (estimate < limit), ~is_possible(limits) & (estimate > limit)
    if verdicts_only:
        return Bounds(np.where(fails, estimate, 0), np.where(passes, estimate, end))
    above, below = np.maximum(estimate, limit), np.minimum(estimate, limit)
    upper = first_float(
        for_all(is_too_high, limits), np.where(passes, estimate, above), np.where(passes, limit, end)
    )
    lower = first_float(
        for_all(is_possible, limits), np.where(fails, limit, 0), np.where(fails, estimate, below)
    )
    return Bounds(lower, upper)
