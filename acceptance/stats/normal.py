"""Exact bounds for independent, normally distributed values, and a test of that assumption."""

import numpy as np
import scipy

from acceptance.stats.bounds import Floats

_MANY = 100_000  # values. Far beyond, SciPy's noncentral t distribution does not converge
_POINTS = 400
_COARSEST = 0.5  # standard deviations: the widest step of a measurement that ties are put down to


def tolerance_factor(size: Floats, level: float, *, risk: float) -> Floats:
    """The k for which mean + k·s is an upper bound on the quantile at `level`; infinite for one value.

    It is a quantile of the noncentral t distribution. At a level of 0.5 it gives Student's bound on the mean.

    >>> tolerance_factor(np.array([30.0]), 0.99, risk=0.05).round(3)
    array([3.064])
    """
    z, reach, few = scipy.special.ndtri(level), -scipy.special.ndtri(risk), np.clip(size, 2, _MANY)
    exact = scipy.stats.nct.isf(risk, few - 1, z * np.sqrt(few)) / np.sqrt(few)
    # The second term of the normal approximation exceeds what its first leaves out.
    approximate = z + reach * np.sqrt((1 + z**2 / 2) / size) + (1 + abs(z)) * (1 + reach**2) / size
    return np.where(size > _MANY, approximate, np.where(size > 1, exact, np.inf))


def chance_within(room: Floats, size: Floats, factor: Floats) -> Floats:
    """The chance that mean + factor·s stays below a limit `room` standard deviations above the mean."""
    shares = (np.arange(_POINTS) + 0.5) / _POINTS  # of the distribution of s, which is averaged over
    freedom = np.maximum(size - 1, 1)[:, None]
    deviations = np.sqrt(scipy.special.chdtri(freedom, shares) / freedom)
    chances: Floats = scipy.special.ndtr(
        (room[:, None] - factor[:, None] * deviations) * np.sqrt(size)[:, None]
    )
    return np.asarray(chances.mean(axis=1))


def normality(ordered: Floats, size: float, farthest: float) -> float:
    """The p-value of Shapiro and Wilk's test of shape, or of Grubbs's for one outlier, whichever is less.

    `ordered` are the values, or evenly spaced ones among them, in standard deviations from their mean.
    `farthest` is the distance of the most extreme of all `size`. The two tests share the significance.
    """
    if size < 3:
        return 1.0
    shape = scipy.stats.shapiro(_untied(ordered)).pvalue
    t = np.sqrt(size * (size - 2) * farthest**2 / max((size - 1) ** 2 - size * farthest**2, 1e-12))
    outlier = 2 * size * scipy.special.stdtr(size - 2, -t)
    return float(min(2 * shape, 2 * outlier, 1.0))


def _untied(ordered: Floats) -> Floats:
    """Equal values, spread over the step to which they were rounded. A fine step is no misfit."""
    distinct, first, which, ties = np.unique(
        ordered, return_index=True, return_inverse=True, return_counts=True
    )
    step = np.diff(distinct).min(initial=_COARSEST)
    spread: Floats = ordered + step * ((np.arange(ordered.size) - first[which] + 0.5) / ties[which] - 0.5)
    return spread
