"""Tallies: the sums that stand in for the rows. Each array has one element for each slice.

Each form of evidence has a type of its own, and each kind of requirement accepts only the types that it
has a bound for.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from acceptance.stats.bisection import Index
from acceptance.stats.bounds import Floats, Mask, floats, quotient


@dataclass(frozen=True)
class _BySlice:
    def take(self, at: Mask | Index) -> Self:
        """The same tally for some of the slices."""
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(
            self,
            **{
                k: v.take(at) if isinstance(v, _BySlice) else v[at] for k, v in parts.items() if v is not None
            },
        )


@dataclass(frozen=True)
class Totals(_BySlice):
    """Events over a size, which is trials for a proportion and exposure for a rate."""

    events: Floats
    size: Floats
    clusters: Floats | None

    @property
    def totals(self) -> "Totals":
        """What a result shows as the slice's counts."""
        return self

    @property
    def tested(self) -> Mask:
        return self.size > 0


@dataclass(frozen=True)
class Counts(Totals):
    """Independent trials or events. Collapsed clusters are such trials."""

    clusters: Floats | None = None

    @classmethod
    def of(cls, events: ArrayLike, size: ArrayLike) -> "Counts":
        return cls(*floats(events, size))


@dataclass(frozen=True)
class ClusterSums(Totals):
    """Over the clusters of a proportion, each with y events in m trials."""

    clusters: Floats
    yy: Floats  # Σy²
    ym: Floats  # Σym
    mm: Floats  # Σm²
    largest: Floats  # max m


@dataclass(frozen=True)
class BurstSums(Totals):
    """Over the clusters of a rate, each with y events, of which r are beyond its share."""

    clusters: Floats
    capped: Floats  # Σ y·min(y, burst)
    rr: Floats  # Σr²
    largest: Floats  # max r


@dataclass(frozen=True)
class Strata(Totals):
    """The evidence under `mix`. The three arrays by stratum have a row a slice and a column a stratum."""

    unweighted: Totals
    shares: Floats
    failures: Floats  # for a rate, its events
    sizes: Floats
    variance: Floats  # of the weighted failures
    largest: Floats  # the most that one unseen trial, cluster or burst would add to them

    @classmethod
    def of(cls, plain: Totals, shares: ArrayLike, failures: Floats, sizes: Floats) -> "Strata":
        """For independent trials or events."""
        shares, failures, sizes = floats(shares, failures, sizes)
        weights = quotient(shares, sizes)
        spread = (weights**2 * failures).sum(axis=1), weights.max(axis=1)
        return cls(plain.events, plain.size, plain.clusters, plain, shares, failures, sizes, *spread)

    @property
    def weights(self) -> Floats:
        return quotient(self.shares, self.sizes)

    @property
    def weighted_failures(self) -> Floats:
        return np.asarray((self.weights * self.failures).sum(axis=1))

    @property
    def tested(self) -> Mask:
        """Every stratum that has a share needs evidence."""
        return np.asarray((self.size > 0) & ((self.sizes > 0) | (self.shares == 0)).all(axis=1))


@dataclass(frozen=True)
class Ranks(Totals):
    """Pairs of a positive and a negative. The events are the pairs in which the positive scores higher."""

    positives: Floats
    negatives: Floats
    variance: Floats  # DeLong's

    @property
    def tested(self) -> Mask:
        return np.minimum(self.positives, self.negatives) > 0


@dataclass(frozen=True)
class TwoTallies(_BySlice):
    first: Totals
    second: Totals

    @property
    def totals(self) -> Totals:
        return self.first

    @property
    def tested(self) -> Mask:
        return self.first.tested & self.second.tested


class Classes(TwoTallies):
    """First the detections among the positives, and second the false alarms among the negatives."""


class Releases(TwoTallies):
    """First the release under test, and second its baseline."""


@dataclass(frozen=True)
class Pairs(Releases):
    """Two releases on the same trials, which are counted by which of the two failed."""

    new_only: Floats
    baseline_only: Floats
    both: Floats


Tally = Totals | TwoTallies
