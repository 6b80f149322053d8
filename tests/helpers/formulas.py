"""The bounds of docs/methods.md, written again for one slice at a time, from rows and with `scipy.stats`.

Nothing here calls the bounds under test. The last functions make the tallies that those take.
"""

import math
from itertools import combinations
from types import SimpleNamespace

import numpy as np
from scipy import optimize, stats

from acceptance.kinds.dispatch import rule_for
from acceptance.spec.criteria import parse_criterion
from acceptance.stats.bounds import floats
from acceptance.stats.tallies import BurstSums, ClusterSums, Counts, Pairs, Ranks, Releases, Strata


def clopper_pearson(k, n, risk):
    return (
        stats.beta.ppf(risk, k, n - k + 1) if k else 0.0,
        stats.beta.isf(risk, k + 1, n - k) if k < n else 1.0,
    )


def garwood(k, exposure, risk):
    lower = stats.chi2.ppf(risk, 2 * k) / 2 if k else 0.0
    return lower / exposure, stats.chi2.isf(risk, 2 * k + 2) / 2 / exposure


def worst_cluster(clusters, risk, largest=0):
    """`clusters` holds the events and the trials of each."""
    others = [(m - y, m) for y, m in clusters]
    return 1 - _worst_upper(others, risk, largest), _worst_upper(clusters, risk, largest)


def _worst_upper(clusters, risk, largest):
    big = max(largest, *(m for _, m in clusters))
    events, trials = sum(y for y, _ in clusters), sum(m for _, m in clusters)
    if events == trials:
        return 1.0
    p = (events + big) / (trials + big)
    n = p * (1 - p) * (trials + big) ** 2 / sum((y - p * m) ** 2 for y, m in [*clusters, (big, big)])
    found = [stats.beta.isf(risk, n * p, n * (1 - p))]
    if big > 1:
        found.append(clopper_pearson(events, trials, risk)[1])
    if events:
        p = events / trials
        variance = sum((y - p * m) ** 2 for y, m in clusters) / (trials * big)
        level = p - variance / (1 - p)
        failing = (p - level) / (1 - level)
        found.append(level + (1 - level) * clopper_pearson(failing * trials / big, trials / big, risk)[1])
    return max(found)


def _gamma(mean, variance):
    return stats.gamma(mean**2 / variance, scale=variance / mean)


def weighted(total, variance, largest, risk):
    fay_feuer = _gamma(total + largest, variance + largest**2).isf(risk)
    heavy = variance / largest**2
    steady = total - heavy * largest + largest * garwood(heavy, 1, risk)[1]
    return _gamma(total, variance).ppf(risk) if total else 0.0, max(fay_feuer, steady)


def _residuals(clusters):
    rate = sum(y for y, _ in clusters) / sum(e for _, e in clusters)
    return [y - rate * e for y, e in clusters]


def burst_bound(clusters, burst, risk):
    """`clusters` holds the events and the exposure of each."""
    events, exposure, count = sum(y for y, _ in clusters), sum(e for _, e in clusters), len(clusters)
    residuals = _residuals(clusters)
    spread = sum(r * r for r in residuals) * count / (count - 1) if count > 1 else 0
    variance = max(sum(y * min(y, burst) for y, _ in clusters), spread)
    upper = weighted(events, variance, max(burst, *residuals), risk)[1]
    lower = weighted(events, max(variance, burst * events), 1, risk)[0]
    exact = garwood(events, exposure, risk)
    return min(lower / exposure, exact[0]), max(upper / exposure, exact[1])


def square_and_add(new, baseline):
    """Plain MOVER on a difference. Each part is an estimate with its lower and upper limit."""
    (a, a_low, a_high), (b, b_low, b_high) = new, baseline
    return a - b - math.hypot(a - a_low, b_high - b), a - b + math.hypot(a_high - a, b - b_low)


def mover_upper(parts, risk, *, rates=False, paired=False):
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
        if paired and one.rises != other.rises:
            together, neither = one.high * other.high, (1 - one.high) * (1 - other.high)
            correlation = max(correlation, math.sqrt(together / neither) if together < neither else 1)
        squares += 2 * correlation * one.length * other.length
    return sum(w * k / n for w, k, n in parts) + min(math.sqrt(squares), sum(step.length for step in steps))


def _step(weight, k, n, risk, rates):
    low, high = (garwood if rates else clopper_pearson)(k, n, risk)
    value, held = k / n, min(max(k, 0.5), n - 0.5)
    way, room = (high - value, math.inf if rates else 1 - value) if weight > 0 else (value - low, value)
    return SimpleNamespace(
        rises=weight > 0,
        length=abs(weight) * way,
        normal=abs(weight) * stats.norm.isf(risk) * math.sqrt(k if rates else held * (1 - held / n)) / n,
        grain=abs(weight) / n,
        used=way / room if room else 0,
        high=high if weight > 0 else value,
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


def of_tracks(clusters):
    y, m = np.array(clusters, dtype=float).T
    return ClusterSums(*_one(y.sum(), m.sum(), len(y), y @ y, y @ m, m @ m, m.max()))


def of_drives(clusters, burst):
    y, e = np.array(clusters, dtype=float).T
    r = np.array(_residuals(clusters))
    return BurstSums(*_one(y.sum(), e.sum(), len(y), y @ np.minimum(y, burst), r @ r, r.max()))


def of_strata(strata):
    """`strata` holds the share, the failures and the size of each."""
    share, y, n = np.array(strata, dtype=float).T
    return Strata.of(Counts.of(y.sum(), n.sum()), share, y[None], n[None])


def of_two(events, size, other_events, other_size, kind=Releases):
    events, size, other_events, other_size = floats(events, size, other_events, other_size)
    return kind(Counts(events, size), Counts(other_events, other_size))


def of_pairs(new_only, baseline_only, both, n, *, count_failures=True):
    new, old = new_only + both, baseline_only + both
    tally = of_two(new, n, old, n) if count_failures else of_two(n - new, n, n - old, n)
    return Pairs(tally.first, tally.second, *_one(new_only, baseline_only, both))


def of_ranks(auc, positives, negatives):
    pairs = positives * negatives
    return Ranks(*_one(auc * pairs, pairs), None, *_one(positives, negatives, 0))
