"""Exact bounds for independent trials and events."""

import math

import numpy as np
from numpy.typing import ArrayLike

from acceptance.stats.bounds import Bounds, Floats, floats, quotient
from acceptance.stats.distributions import beta_lower, beta_upper, gamma_lower, gamma_upper


def clopper_pearson(events: ArrayLike, trials: ArrayLike, *, risk: float) -> Bounds:
    """Exact one-sided bounds on a proportion (Clopper and Pearson, 1934). No trials give 0 and 1.

    >>> clopper_pearson(0, 299, risk=0.05).upper.round(6)
    array([0.009969])
    """
    k, n = floats(events, trials)
    if not ((k >= 0) & (k <= n) & np.isfinite(n)).all():
        raise ValueError("events must lie between 0 and the number of trials")
    lower, upper = np.zeros(k.shape), np.ones(k.shape)
    some, not_all = k > 0, k < n
    lower[some] = beta_lower(k[some], (n - k + 1)[some], risk)
    upper[not_all] = beta_upper(k[not_all] + 1, (n - k)[not_all], risk)
    return Bounds(lower, upper)


def garwood(events: ArrayLike, exposure: ArrayLike, *, risk: float) -> Bounds:
    """Exact one-sided bounds on a Poisson rate (Garwood, 1936).

    >>> garwood(0, 1, risk=0.05).upper.round(3)
    array([2.996])
    """
    k, t = floats(events, exposure)
    if not ((k >= 0) & (t > 0) & np.isfinite(k + t)).all():
        raise ValueError("events must be zero or more, and exposure more than zero")
    lower = np.zeros(k.shape)
    lower[k > 0] = gamma_lower(k[k > 0], risk)
    return Bounds(lower / t, gamma_upper(k + 1, risk) / t)


def rule_of_three(size: Floats | float, *, risk: float, per: float | None = None) -> Floats:
    """The upper bound after no failure: 3/size at a risk of 5%, and −ln(risk)/size at any other.

    A rate is stated `per` so many units of exposure. Without `per` it is a proportion, and at most 1.
    """
    three = 3.0 if math.isclose(risk, 0.05, rel_tol=1e-12) else -math.log(risk)
    figure = quotient(three * (per or 1), floats(size)[0])
    return figure if per else np.minimum(figure, 1)
