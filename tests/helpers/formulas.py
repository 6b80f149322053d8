"""The bounds of docs/methods.md, written again for one slice at a time, from rows and with `scipy.stats`.

Nothing here calls the bounds under test. The last functions make the tallies that those take.
"""

import math
from collections import Counter
from itertools import combinations
from types import SimpleNamespace

import numpy as np
from scipy import linalg, optimize, stats

from acceptance.kinds.dispatch import rule_for
from acceptance.spec.criteria import parse_criterion
from acceptance.stats.bounds import floats
from acceptance.stats.tallies import ClusteredEvents, ClusteredTrials, Counts, Pairs, Ranks, Releases, Strata
from acceptance.stats.units import Units


def clopper_pearson(k, n, risk):
    return (
        stats.beta.ppf(risk, k, n - k + 1) if k else 0.0,
        stats.beta.isf(risk, k + 1, n - k) if k < n else 1.0,
    )


def garwood(k, exposure, risk):
    lower = stats.chi2.ppf(risk, 2 * k) / 2 if k else 0.0
    return lower / exposure, stats.chi2.isf(risk, 2 * k + 2) / 2 / exposure


def tail(kinds, theta, exposure=0):
    """P(Σ E·(y − θ·m) ≥ θ·exposure), for kinds of (y, m, count), by an exact recursion.

    The exponentials with a positive factor race those with a negative one, one phase at a time. The state is
    how many phases of the shorter side have ended, and each phase of the other side is one matrix.
    """
    factors = [(y - theta * m, int(count)) for y, m, count in kinds if count]
    sides = [[(abs(z), count) for z, count in factors if sign * z > 0] for sign in (1, -1)]
    is_positive = exposure or sum(n for _, n in sides[0]) <= sum(n for _, n in sides[1])
    shorter, longer = sides if is_positive else sides[::-1]
    means = np.array([z for z, count in shorter for _ in range(count)], dtype=np.longdouble)
    state = np.eye(len(means) + 1, dtype=np.longdouble)[0]
    for z, count in longer:
        survives = np.append(means / (means + z), 1)
        step = np.zeros((len(state), len(state)), dtype=np.longdouble)
        for i in range(len(state)):
            step[i, i:] = np.append(1, np.cumprod(z / (means[i:] + z))) * survives[i:]
        state = state @ np.linalg.matrix_power(step, count)
    if exposure:
        rates = np.append(1 / means.astype(float), 0)
        state = state @ linalg.expm((np.diag(rates[:-1], 1) - np.diag(rates)) * theta * exposure)
    return float(state[:-1].sum() if is_positive else state[-1])


def _root(excess, low, high):
    return optimize.brentq(excess, low, high, xtol=1e-300, rtol=1e-13, maxiter=500)


def _kinds(units):
    return [(y, m, count) for (y, m), count in Counter(units).items()]


def gaffke_upper(units, worst, risk, between=(0, 1)):
    """`units` holds the numerator and the denominator of each."""
    kinds = _kinds([*units, worst])
    return (
        between[1]
        if tail(kinds, between[1] * (1 - 1e-14)) > risk
        else _root(lambda t: tail(kinds, t) - risk, *between)
    )


def gaffke_lower(units, best, risk, between=(0, 1)):
    return -gaffke_upper(
        [(-y, m) for y, m in units], (-best[0], best[1]), risk, (-between[1], -between[0] - 1e-300)
    )


def gaffke(clusters, risk, largest=0):
    """Both bounds on a share. `clusters` holds the failures and the trials of each."""
    most = max(largest, *(m for _, m in clusters))
    return gaffke_lower(clusters, (0, most), risk), gaffke_upper(clusters, (most, most), risk)


def poisson_form(sizes, largest, exposure, risk):
    def quantile(sizes, above):
        kinds = _kinds([(size, 0) for size in sizes])
        return _root(lambda t: tail(kinds, t, 1) - above, 0, 30 * sum(sizes)) / exposure

    pieces = [
        piece for size in sizes for piece in [largest] * int(size // largest) + [size % largest] if piece
    ]
    return quantile(list(filter(None, sizes)), 1 - risk) if any(sizes) else 0, quantile(
        [*pieces, largest], risk
    )


def clustered_rate(clusters, burst, risk):
    """`clusters` holds the events and the exposure of each."""
    lower, upper = poisson_form([y for y, _ in clusters], burst, sum(e for _, e in clusters), risk)
    return lower, max(upper, gaffke_upper(clusters, (burst, 0), risk, (0, 1e6)))


def square_and_add(new, baseline):
    """Plain MOVER on a difference. Each part is an estimate with its lower and upper limit."""
    (a, a_low, a_high), (b, b_low, b_high) = new, baseline
    return a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)


def mover_upper(parts, risk, *, rates=False):
    """The widened bound on a weighted sum. Each part is a weight, events and a size."""
    steps = [_step(*part, risk, rates) for part in parts if part[0]]
    squares = sum(step.length**2 for step in steps)
    for step in steps:
        others = [other for other in steps if other is not step]
        weight = sum(other.length**2 for other in others)
        grain = sum(other.length**2 * other.grain for other in others) / weight if weight else 0
        squares += max(1 - grain / step.grain, 0) * max(step.normal**2 - step.length**2, 0)
    for one, other in combinations(steps, 2):
        correlation = one.used * other.used
        squares += 2 * correlation * one.length * other.length
    return sum(w * k / n for w, k, n in parts) + min(math.sqrt(squares), sum(step.length for step in steps))


def _step(weight, k, n, risk, rates):
    low, high = (garwood if rates else clopper_pearson)(k, n, risk)
    value, held = k / n, min(max(k, 0.5), n - 0.5)
    way, room = (high - value, math.inf if rates else 1 - value) if weight > 0 else (value - low, value)
    return SimpleNamespace(
        length=abs(weight) * way,
        normal=abs(weight) * stats.norm.isf(risk) * math.sqrt(k if rates else held * (1 - held / n)) / n,
        grain=abs(weight) / n,
        used=way / room if room else 0,
    )


def mover(parts, risk, **kind):
    return -mover_upper([(-w, k, n) for w, k, n in parts], risk, **kind), mover_upper(parts, risk, **kind)


def mover_ratio(parts_at, estimate, risk, **kind):
    """`parts_at` gives the parts of (new − factor × baseline) for a factor."""
    lower = optimize.brentq(lambda f: mover(parts_at(f), risk, **kind)[0], 1e-9, estimate)
    return lower, optimize.brentq(lambda f: mover(parts_at(f), risk, **kind)[1], estimate, 1e9)


def sequential_upper(failures, trials, expect, risk):
    def excess(p):
        ratio = stats.binom.logpmf(failures, trials, expect) - stats.binom.logpmf(failures, trials, p)
        return ratio + math.log(risk)

    return optimize.brentq(excess, max(failures / trials, 1e-12), 1 - 1e-12, xtol=1e-15)


def rule(criterion, confidence=0.95, **settings):
    return rule_for(
        parse_criterion(criterion, observed=settings.get("method") == "observed"), confidence, **settings
    )


def bounds(judge, tally):
    found = judge.judge(tally).bounds
    return found.lower.item(), found.upper.item()


def verdicts(judge, tally):
    return [str(verdict) for verdict in judge.judge(tally).verdicts]


def _one(*values):
    return [np.array([float(value)]) for value in values]


def units_of(*slices):
    """Each slice is a list of the numerator and the denominator of each unit."""
    rows = [(n, y, m, count) for n, units in enumerate(slices) for y, m, count in _kinds(units)]
    position, y, m, count = np.array(rows, dtype=float).reshape(-1, 4).T
    return Units(len(slices), position.astype(np.intp), y, m, count, count * 0)


def of_tracks(*slices, **settings):
    """Each slice is a list of the failures and the trials of each track."""
    return ClusteredTrials.of(units_of(*slices), **settings)


def of_drives(*slices):
    return ClusteredEvents.of(units_of(*slices))


def of_strata(strata):
    """`strata` holds the share, the failures and the size of each."""
    share, y, n = np.array(strata, dtype=float).T
    return Strata.of(Counts.of(y.sum(), n.sum()), share, y[None], n[None])


def of_two(events, size, other_events, other_size, kind=Releases):
    events, size, other_events, other_size = floats(events, size, other_events, other_size)
    return kind(Counts(events, size), Counts(other_events, other_size))


def of_pairs(new_only, baseline_only, both, n, *, count_failures=True):
    return Pairs.of(*_one(new_only, baseline_only, both, n), events_fail=count_failures)


def of_ranks(auc, positives, negatives):
    pairs = positives * negatives
    return Ranks(*_one(auc * pairs, pairs), None, *_one(positives, negatives, 0))
