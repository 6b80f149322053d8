"""What a plan assumes of clusters that have not been collected yet."""

from dataclasses import dataclass, replace

import numpy as np

from acceptance.kinds.rule import Rule
from acceptance.stats.bisection import Index
from acceptance.stats.bounds import Floats, floats, quotient
from acceptance.stats.tallies import ClusteredEvents, ClusteredTrials, Pairs, Totals
from acceptance.stats.units import Units

_ENOUGH_CLUSTERS = 30  # for a slice to show its own lengths
_UNKNOWN_CLUSTERS = 1e15  # where nothing says how an exposure divides into clusters


@dataclass(frozen=True)
class Shape:
    """Failures come in independent clumps of one size. Each array has one element a slice, or one for all."""

    mean: Floats  # trials or exposure of a cluster; 0 for an exposure that is not known
    clump: Floats  # failures that come together: the design effect
    largest: Floats  # the unseen cluster or burst that the bound adds

    @classmethod
    def worst(cls, rule: Rule) -> "Shape":
        """With no data: equal clusters that fail throughout, or events in full bursts."""
        if rule.over_exposure:
            return cls(*floats(0, rule.burst, rule.burst))
        return cls(*floats(*[max(rule.largest_cluster, 1)] * 3))

    def take(self, at: Index) -> "Shape":
        return self if self.mean.size == 1 else Shape(self.mean[at], self.clump[at], self.largest[at])

    @property
    def uneven(self) -> Floats:
        """1 where real clumps differ in size, so that their sum moves in no fixed steps; otherwise 0."""
        return 1.0 * ~(np.isclose(self.clump, self.largest) | np.isclose(self.clump, 1))

    def trials(self, clumps: Floats, clusters: Floats, *, events_fail: bool) -> ClusteredTrials:
        """The tally of so many clusters, whose trials hold this many clumps of failures."""
        clumps, clusters, mean, clump, largest = floats(clumps, clusters, self.mean, self.clump, self.largest)
        draws = clusters * (mean / clump)
        counts = np.stack([np.minimum(clumps, draws), np.maximum(draws - clumps, 0)], axis=1)
        units = Units.of(clump[:, None] * [1, 0], clump[:, None], counts)
        return replace(ClusteredTrials.of(units, events_fail=events_fail, largest=largest), clusters=clusters)

    def events(self, clumps: Floats, exposure: Floats) -> ClusteredEvents:
        """The tally of an exposure that holds this many clumps of events."""
        clumps, exposure, mean, clump = floats(clumps, exposure, self.mean, self.clump)
        clusters = quotient(exposure, mean, _UNKNOWN_CLUSTERS)
        if not self.mean.all():
            units = Units.of(clump[:, None], 0, clumps[:, None])
            return ClusteredEvents(clumps * clump, exposure, clusters, units, mean, has_exposures=False)
        # The clumps fall into parts of the exposure that are small enough to hold one at most.
        parts = np.maximum(clusters, 20 * clumps)
        counts = np.stack([clumps, parts - clumps], axis=1)
        units = Units.of(clump[:, None] * [1, 0], quotient(exposure, parts)[:, None], counts)
        return ClusteredEvents(clumps * clump, exposure, clusters, units, mean)


def pooled_shape(rule: Rule, tally: Totals) -> Shape:
    """One shape for all slices. Few failures say little about clumps, so one of the worst kind is added."""
    (tally,) = tally.parts
    if (
        not isinstance(tally, ClusteredTrials | ClusteredEvents)
        or not tally.clusters.sum()
        or not tally.size.sum()
    ):
        return Shape.worst(rule)
    seen, size = _seen(rule, tally), tally.size.sum()
    whole, failures, failing = np.sum(seen.whole * tally.size) / size, seen.failures.sum(), seen.failing.sum()
    clump = np.sum(seen.clump * seen.failures) / failures if failures else whole
    clump = (failing * clump + whole) / (failing + 1)
    has_lengths = isinstance(tally, ClusteredTrials) or tally.has_exposures
    return Shape(*floats(size / tally.clusters.sum() * has_lengths, clump, max(seen.largest.max(), clump)))


def slice_shapes(rule: Rule, tally: Totals) -> Shape:
    """Each slice's own shape, leaning on the pooled one where the slice has little to show."""
    pooled, (tally,) = pooled_shape(rule, tally), tally.parts
    if not isinstance(tally, ClusteredTrials | ClusteredEvents):
        return pooled
    seen, shows_itself = _seen(rule, tally), (tally.clusters >= _ENOUGH_CLUSTERS) & (tally.size > 0)
    largest = np.where(shows_itself, seen.largest, pooled.largest)
    clump = np.minimum((seen.failing * seen.clump + pooled.clump) / (seen.failing + 1), largest)
    mean = np.where(shows_itself & (pooled.mean > 0), quotient(tally.size, tally.clusters), pooled.mean)
    return Shape(mean, clump, largest)


def shape_of_changes(rule: Rule, pairs: Pairs) -> Shape:
    """For two releases on the same clusters, a clump is the trials of a cluster that change together."""
    own, change = slice_shapes(rule, pairs.first), np.abs(pairs.ours.y - pairs.theirs.y)
    changed, squares = pairs.ours.total(change), pairs.ours.total(change**2)
    return Shape(*floats(own.mean, (squares + own.clump**2) / (changed + own.clump), own.largest))


@dataclass(frozen=True)
class _Seen:
    failures: Floats
    failing: Floats  # how many clusters the failures amount to
    clump: Floats  # the variance of the failures, over that of independent ones
    whole: Floats  # the clump if clusters fail throughout, or bursts are full
    largest: Floats


def _seen(rule: Rule, tally: ClusteredTrials | ClusteredEvents) -> _Seen:
    units = tally.units
    failures, squares = units.total(units.y), units.total(units.y**2)
    share = quotient(failures, tally.size)
    scatter = units.total((units.y - share[units.slice] * units.m) ** 2)
    if isinstance(tally, ClusteredEvents):
        pieces, burst = (
            units.in_pieces(np.full(share.shape, float(rule.burst))),
            np.full(share.shape, float(rule.burst)),
        )
        clump = np.maximum(quotient(np.maximum(pieces.total(pieces.y**2), scatter), failures), 1)
        return _Seen(failures, failures / clump, clump, burst, np.maximum(burst, clump))
    whole, bunch = (
        quotient(units.total(units.m**2), tally.size, 1),
        np.maximum(quotient(squares, failures, 1), 1e-9),
    )
    clump = np.where(share < 1, quotient(scatter, failures * (1 - share)), whole)
    clump = np.where(tally.clusters > 1, np.maximum(clump, np.minimum(bunch, 1)), bunch)
    return _Seen(
        failures, failures / bunch, clump, whole, np.maximum(tally.largest, max(rule.largest_cluster, 1))
    )
