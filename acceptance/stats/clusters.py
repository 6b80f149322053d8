"""Bounds for correlated rows. Both are approximations in the manner of Fay and Feuer (1997)."""

import numpy as np

from acceptance.stats.bounds import Bounds, Floats, quotient
from acceptance.stats.distributions import beta_lower, beta_upper
from acceptance.stats.exact import clopper_pearson, garwood
from acceptance.stats.tallies import BurstSums, ClusterSums
from acceptance.stats.weighted import gamma_bounds


def worst_cluster(sums: ClusterSums, *, risk: float) -> Bounds:
    """Bounds on a proportion, as if one more cluster of the largest size had gone the other way.

    With one trial a cluster this is Clopper-Pearson, and it is never inside Clopper-Pearson on the rows.
    Clusters that weigh the same have a size of 1 and fractions for events. They are no rows, and so give
    no such floor.
    """
    events, trials = sums.events, sums.size
    lower, upper = np.zeros(events.shape), np.ones(events.shape)
    some, not_all = events > 0, events < trials
    a, b = _shapes(events, trials, sums, added=sums.largest)
    upper[not_all] = beta_upper(a[not_all], b[not_all], risk)
    a, b = _shapes(events, trials, sums, added=np.zeros(events.shape))
    lower[some] = beta_lower(a[some], b[some], risk)
    both = some & not_all
    wider = _two_levels(events[both], trials[both], sums.take(both), risk)
    lower[both], upper[both] = np.minimum(lower[both], wider.lower), np.maximum(upper[both], wider.upper)
    rows = sums.largest > 1
    floored = Bounds(lower[rows], upper[rows]).widened(clopper_pearson(events[rows], trials[rows], risk=risk))
    lower[rows], upper[rows] = floored.lower, floored.upper
    return Bounds(lower, upper)


def effective_trials(failures_are_events: bool, events: Floats, trials: Floats, sums: ClusterSums) -> Floats:
    """How many independent trials the bound on the side of the failures amounts to."""
    added = sums.largest if failures_are_events else np.zeros(events.shape)
    a, b = _shapes(events, trials, sums, added=added)
    return np.clip(a + b - 1, 1, trials)


def _shapes(events: Floats, trials: Floats, sums: ClusterSums, *, added: Floats) -> tuple[Floats, Floats]:
    """The beta distribution with the mean and variance of the proportion, after `added` more events."""
    total = trials + sums.largest
    p, q = (events + added) / total, (total - events - added) / total
    squares = _squares(p, q, sums) + (added - p * sums.largest) ** 2
    n = quotient(p * q * total**2, squares)
    return n * p, n * q


def _squares(p: Floats, q: Floats, sums: ClusterSums) -> Floats:
    """Σ(y − pm)², from the rarer outcome so that it keeps its digits when p is close to 1."""
    of_events = sums.yy - 2 * p * sums.ym + p**2 * sums.mm
    of_others = (sums.mm - 2 * sums.ym + sums.yy) - 2 * q * (sums.mm - sums.ym) + q**2 * sums.mm
    squares: Floats = np.maximum(np.where(p <= 0.5, of_events, of_others), 0)
    return squares


def _two_levels(events: Floats, trials: Floats, sums: ClusterSums, risk: float) -> Bounds:
    """Clopper-Pearson on the most skewed clusters that have this mean and variance.

    All have the largest size. For the upper bound some are events throughout, and the rest share one level.
    The beta distribution is too narrow for these, since that level takes the skew out of it.
    """
    n, p, q = trials / sums.largest, events / trials, (trials - events) / trials
    variance = np.minimum(_squares(p, q, sums) / (trials * sums.largest), p * q)
    level, share = p - variance / q, variance / (variance + q**2)
    upper = level + (1 - level) * beta_upper(n * share + 1, n * q**2 / (variance + q**2), risk)
    level, share = p + variance / p, variance / (variance + p**2)
    lower = level * beta_lower(n * p**2 / (variance + p**2), n * share + 1, risk)
    return Bounds(lower, upper)


def burst_bound(sums: BurstSums, *, burst: float, risk: float) -> Bounds:
    """Bounds on a rate whose events come in bursts, as if one more burst had occurred.

    It is never inside Garwood's bounds.
    """
    events, exposure, clusters = sums.events, sums.size, sums.clusters
    variance = np.maximum(sums.capped, quotient(sums.rr * clusters, np.maximum(clusters - 1, 0)))
    upper = gamma_bounds(events, variance, np.maximum(burst, sums.largest), risk=risk).upper
    lower = gamma_bounds(events, np.maximum(variance, burst * events), events * 0 + burst, risk=risk).lower
    return Bounds(lower / exposure, upper / exposure).widened(garwood(events, exposure, risk=risk))
