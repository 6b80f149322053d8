"""Tallies of measured values, for means and for bounds that take the values to be normal.

In all of them, the events are the rows whose own value is beyond the limit. They decide no verdict.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from acceptance.stats.bisection import Index
from acceptance.stats.bounds import Floats, Mask, quotient
from acceptance.stats.tallies import Releases, Totals
from acceptance.stats.units import Units

_STEPS = 16  # to a standard deviation. Values within one step widen an interval by 0.05% at most


@dataclass(frozen=True)
class Values(Totals):
    """A unit's numerator is the sum of its values, and its denominator is its trials."""

    units: Units
    largest: Floats  # the most trials that a unit counts for
    mean: Floats

    @property
    def tested(self) -> Mask:
        """Under `weight`, only the units and the mean are weighted, and rows of no weight show nothing."""
        return self.units.total(self.units.m) > 0

    @classmethod
    def of(cls, units: Units, *, clustered: bool = False) -> Self:
        size, clusters = units.total(units.m), units.total(1.0) if clustered else None
        return cls(size * 0, size, clusters, units, units.most(units.m), quotient(units.total(units.y), size))


@dataclass(frozen=True)
class PairedValues(Releases):
    """Two releases on the same units.

    For a difference, `contrast` has each unit's change over its trials. For a ratio, it has the release's
    sum over the baseline's.
    """

    contrast: Units


@dataclass(frozen=True)
class Sample(Totals):
    """Independent values that are taken to be normal."""

    mean: Floats
    deviation: Floats  # the sample's standard deviation
    fit: Floats  # the p-value of the test of normality


@dataclass(frozen=True)
class Bounded(Totals):
    """A figure whose bounds had to be found among the rows, as a quantile's order statistics are."""

    estimate: Floats
    lower: Floats
    upper: Floats
    of_clusters: Totals  # the tally that says how large the clusters are


@dataclass(frozen=True)
class Grades:
    """Units, gathered by slice, by their trials `m` and by nearly equal sums. Each row is one grade."""

    slices: int
    slice: Index
    m: Floats
    count: Floats
    total: Floats  # of the units' sums
    least: Floats
    most: Floats

    def merged(self) -> Self:
        """With neighbours joined where they are close beside the spread of their slice, which saves time."""
        if not self.count.size:
            return self
        means = Units(self.slices, self.slice, self.total / self.count, self.m, self.count, self.m * 0)
        residual = means.y - quotient(means.total(means.y), means.total(means.m))[self.slice] * self.m
        deviation = np.sqrt(quotient(means.total(residual**2), means.total(1.0)))
        step = np.floor(quotient(residual * _STEPS, deviation[self.slice]))
        order = np.lexsort([step, self.m, self.slice])
        differs = np.diff(np.stack([self.slice, self.m, step])[:, order], prepend=np.nan) != 0
        starts = np.flatnonzero(differs.any(axis=0))
        return type(self)(
            self.slices,
            self.slice[order][starts],
            self.m[order][starts],
            np.add.reduceat(self.count[order], starts),
            np.add.reduceat(self.total[order], starts),
            np.minimum.reduceat(self.least[order], starts),
            np.maximum.reduceat(self.most[order], starts),
        )

    def spread(self) -> Units:
        """Each grade's units, moved outward to its least and its greatest sum in shares that keep its mean.

        No units with that mean and those ends vary more. A grade of one or two distinct sums stays as it is.
        """
        above = quotient(self.total - self.count * self.least, self.most - self.least)
        at_most = np.clip(above, 0, self.count)
        y = np.stack([self.least, self.most], axis=1).ravel()
        count = np.stack([self.count - at_most, at_most], axis=1).ravel()
        return Units(self.slices, self.slice.repeat(2), y, self.m.repeat(2), count, y * 0).rows(count > 0)
