"""What a plan assumes of clusters that have not been collected yet."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from acceptance.kinds.rule import Rule
from acceptance.stats.bisection import Index
from acceptance.stats.bounds import Floats, floats, quotient
from acceptance.stats.tallies import BurstSums, ClusterSums, Strata, Totals

_ENOUGH_CLUSTERS = 30  # for a slice to show its own lengths
_SELDOM = 4  # the longest of this many tests
_FEWEST_CLUSTERS = 10  # fewer say nothing about how the longest grows


@dataclass(frozen=True)
class Shape:
    """Failures come in independent clumps of one size. Each array has one element a slice, or one for all."""

    mean: Floats  # trials or exposure of a cluster; 0 for an exposure that is not known
    clump: Floats  # failures that come together: the design effect
    host: Floats  # trials of the cluster that a clump falls in
    largest: Floats  # the cluster or burst that the bound adds
    among: Floats  # the clusters of which that one is the largest; infinite if more would bring no larger

    @classmethod
    def worst(cls, rule: Rule) -> "Shape":
        """With no data: equal clusters that fail throughout, or events in full bursts."""
        if rule.over_exposure:
            return cls(*floats(0, rule.burst, rule.burst, rule.burst, np.inf))
        return cls(*floats(*[max(rule.largest_cluster, 1)] * 4, np.inf))

    def take(self, at: Index) -> "Shape":
        if self.mean.size == 1:
            return self
        return Shape(self.mean[at], self.clump[at], self.host[at], self.largest[at], self.among[at])

    def largest_of(self, clusters: Floats) -> Floats:
        """A larger test meets longer clusters, and its bound adds the longest.

        The logarithm of the longest over the mean is taken to grow as the greatest of that many normal
        values does. One long cluster can sink a test, so this is a length that is seldom exceeded.
        """
        largest, mean, among, clusters = floats(self.largest, self.mean, self.among, clusters * _SELDOM)
        at = (clusters > among) & (largest > mean)
        found = largest.copy()
        if at.any():
            growth = _greatest(np.minimum(clusters[at], 1e15)) / _greatest(among[at])
            found[at] = mean[at] * (largest[at] / mean[at]) ** growth
        return found

    @property
    def uneven(self) -> Floats:
        """1 where real clumps differ in size, so that their sum moves in no fixed steps; otherwise 0."""
        return 1.0 * ~(np.isclose(self.clump, self.largest) | np.isclose(self.clump, 1))


def _greatest(count: Floats) -> Floats:
    """The mean of the greatest of that many standard normal values (Blom, 1958)."""
    found: Floats = -special.ndtri(0.625 / (count + 0.25))
    return found


def _among(rule: Rule, clusters: Floats) -> Floats:
    """A burst, and a cluster whose greatest length is stated, do not grow with the test."""
    grows = not (rule.over_exposure or rule.largest_cluster)
    return np.maximum(clusters, _FEWEST_CLUSTERS if grows else np.inf)


def other_outcome(sums: ClusterSums) -> ClusterSums:
    """The same clusters, counting the trials that are not events."""
    squares = np.maximum(sums.mm - 2 * sums.ym + sums.yy, 0)
    return replace(sums, events=sums.size - sums.events, yy=squares, ym=sums.mm - sums.ym)


def pooled_shape(rule: Rule, tally: Totals) -> Shape:
    """One shape for all slices. Few failures say little about clumps, so one of the worst kind is added."""
    tally = tally.unweighted if isinstance(tally, Strata) else tally
    if not isinstance(tally, ClusterSums | BurstSums) or not tally.clusters.sum() or not tally.size.sum():
        return Shape.worst(rule)
    seen = _seen(rule, tally)
    size, failures = tally.size.sum(), seen.failures.sum()
    whole = float(np.sum(seen.whole * tally.size) / size)
    clump = np.sum(seen.clump * seen.failures) / failures if failures else whole
    failing = seen.failing.sum()
    clump = (failing * clump + whole) / (failing + 1)
    clusters, largest = tally.clusters.sum(), max(seen.largest.max(), clump)
    return Shape(*floats(size / clusters, clump, clump, largest, _among(rule, clusters)))


def slice_shapes(rule: Rule, tally: Totals) -> Shape:
    """Each slice's own shape, leaning on the pooled one where the slice has little to show."""
    pooled = pooled_shape(rule, tally)
    tally = tally.unweighted if isinstance(tally, Strata) else tally
    if not isinstance(tally, ClusterSums | BurstSums):
        return pooled
    seen = _seen(rule, tally)
    own = (tally.clusters >= _ENOUGH_CLUSTERS) & (tally.size > 0)
    largest = np.where(own, seen.largest, pooled.largest)
    clump = np.minimum((seen.failing * seen.clump + pooled.clump) / (seen.failing + 1), largest)
    mean = np.where(own, quotient(tally.size, tally.clusters), pooled.mean)
    among = np.where(own, _among(rule, tally.clusters), pooled.among)
    if (at := own & np.isfinite(among)).any():  # a slice whose clusters are more even than most was lucky
        tail = np.mean(np.log(largest[at] / mean[at]) / _greatest(among[at]))
        largest[at] = np.maximum(largest[at], mean[at] * np.exp(tail * _greatest(among[at])))
    return Shape(mean, clump, clump, largest, among)


def diluted_shapes(rule: Rule, tally: Totals) -> Shape:
    """The failures as they fell, among more clusters like each slice's own that have none."""
    pooled = pooled_shape(rule, tally)
    tally = tally.unweighted if isinstance(tally, Strata) else tally
    if not isinstance(tally, ClusterSums | BurstSums):
        return pooled
    seen, tested = _seen(rule, tally), tally.size > 0
    clump = np.where(seen.failures > 0, seen.bunch, seen.whole)
    mean, host = quotient(tally.size, tally.clusters), np.maximum(clump, seen.whole)
    own = (mean, clump, host, seen.largest, _among(rule, tally.clusters))
    others = (pooled.mean, pooled.clump, pooled.host, pooled.largest, pooled.among)
    return Shape(*(np.where(tested, ours, theirs) for ours, theirs in zip(own, others, strict=True)))


@dataclass(frozen=True)
class _Seen:
    failures: Floats
    bunch: Floats  # the failures of the cluster that a failure is in
    clump: Floats  # the variance of the failures, over that of independent ones
    whole: Floats  # the clump if clusters fail throughout, or bursts are full
    largest: Floats

    @property
    def failing(self) -> Floats:
        """How many clusters the failures amount to."""
        return quotient(self.failures, self.bunch)


def _seen(rule: Rule, tally: ClusterSums | BurstSums) -> _Seen:
    sums = tally
    if isinstance(sums, BurstSums):
        scatter = quotient(sums.rr * tally.clusters, np.maximum(tally.clusters - 1, 0))
        clump = np.maximum(quotient(np.maximum(sums.capped, scatter), tally.events), 1)
        burst = np.full(clump.shape, float(rule.burst))
        return _Seen(tally.events, clump, clump, burst, np.maximum(burst, sums.largest))
    sums = sums if rule.events_are_failures else other_outcome(sums)
    failures = rule.failures(tally)
    share, bunch = quotient(failures, tally.size), np.maximum(quotient(sums.yy, failures, 1), 1e-9)
    squares = sums.yy - 2 * share * sums.ym + share**2 * sums.mm
    whole = quotient(sums.mm, tally.size, 1)
    clump = np.where(share < 1, quotient(squares, failures * (1 - share)), whole)
    clump = np.where(tally.clusters > 1, np.maximum(clump, np.minimum(bunch, 1)), bunch)
    return _Seen(failures, bunch, clump, whole, np.maximum(sums.largest, max(rule.largest_cluster, 1)))
