"""The tallies of samples from a population.

`counts` has a row for each run, and a column for each kind of cluster with how many of it were drawn.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from acceptance.qualification.populations import Population
from acceptance.stats.bounds import Floats, quotient
from acceptance.stats.tallies import BurstSums, ClusterSums, Counts, Strata, Totals


def draw(share: Floats, clusters: int, runs: int, generator: np.random.Generator) -> Floats:
    return generator.multinomial(clusters, share, size=runs).astype(np.float64)


def as_independent(population: Population, counts: Floats) -> Totals:
    return Counts(counts @ population.events, counts @ population.size)


def of_tracks(population: Population, counts: Floats) -> Totals:
    y, m = population.events, population.size
    sums = counts @ (y * y), counts @ (y * m), counts @ (m * m), _largest(m, counts)
    return ClusterSums(counts @ y, counts @ m, counts.sum(axis=1), *sums)


def of_drives(population: Population, counts: Floats, *, burst: float) -> Totals:
    y, e = population.events, population.size
    r = y - np.outer((counts @ y) / (counts @ e), e)
    sums = counts @ (y * np.minimum(y, burst)), (counts * r**2).sum(axis=1), _largest(r, counts)
    return BurstSums(counts @ y, counts @ e, counts.sum(axis=1), *sums)


def of_strata(shares: Sequence[float], sizes: Sequence[float], *events: Floats) -> Totals:
    """Independent rows under `mix`."""
    counts = np.stack(events, axis=1)
    return Strata.of(Counts.of(counts.sum(axis=1), sum(sizes)), shares, counts, np.array(sizes, dtype=float))


@dataclass(frozen=True)
class Domain:
    """A population under `mix`. `events` and `size` have a row a kind and a column a stratum."""

    events: Floats
    size: Floats
    share: Floats
    mix: Floats

    @classmethod
    def of(cls, mix: Sequence[float], *parts: tuple[Population, float, Sequence[int]]) -> "Domain":
        """Each part has its share of the clusters, and a 1 for each stratum in which its clusters recur."""
        return cls(
            np.vstack([np.outer(part.events, strata) for part, _, strata in parts]),
            np.vstack([np.outer(part.size, strata) for part, _, strata in parts]),
            np.concatenate([part.share * share for part, share, _ in parts]),
            np.array(mix),
        )

    @property
    def truth(self) -> float:
        return float(self.mix @ (self.share @ self.events / (self.share @ self.size)))


def of_domain(domain: Domain, counts: Floats, *, burst: float | None) -> Totals:
    """Clusters under `mix`. A rate has a `burst`, and a proportion has none."""
    events, size, clusters = counts @ domain.events, counts @ domain.size, counts.sum(axis=1)
    w = quotient(domain.mix, size)
    z = w @ domain.events.T
    r = z - (w * quotient(events, size)) @ domain.size.T
    if burst is None:
        capped, largest = z, _largest(w @ domain.size.T, counts)
    else:
        capped = np.minimum(z, burst * np.max(w[:, None, :] * (domain.events > 0), axis=2))
        largest = np.maximum(burst * w.max(axis=1), _largest(r, counts))
    spread = (counts * r**2).sum(axis=1) * clusters / (clusters - 1)
    variance = np.maximum((counts * z * capped).sum(axis=1), spread)
    tally = Strata.of(Counts(events.sum(axis=1), size.sum(axis=1), clusters), domain.mix, events, size)
    return replace(tally, variance=variance, largest=largest)


def _largest(values: Floats, counts: Floats) -> Floats:
    largest: Floats = np.where(counts > 0, values, -np.inf).max(axis=1)
    return largest
