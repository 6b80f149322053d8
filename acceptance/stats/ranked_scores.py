"""A detector's scores in order, from which every count at every threshold follows by bisection."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from acceptance.stats.bounds import Floats, Mask


@dataclass(frozen=True)
class Ranked:
    """Each class's scores, ascending. A *cut* detects the scores at or above it, and none detects −inf.

    >>> ranked = Ranked(np.array([0.35, 0.8]), np.array([0.1, 0.4]))
    >>> ranked.auc(), ranked.detected([0.4])
    (0.75, (array([1.]), array([1.])))
    """

    positives: Floats
    negatives: Floats

    @classmethod
    def of(cls, positives: Floats, negatives: Floats) -> "Ranked":
        """The arrays are sorted in place."""
        positives.sort()
        negatives.sort()
        return cls(positives, negatives)

    @classmethod
    def pooled(cls, parts: Sequence["Ranked"]) -> "Ranked":
        if len(parts) == 1:
            return parts[0]
        classes = [part.positives for part in parts], [part.negatives for part in parts]
        return cls.of(*map(np.concatenate, classes))

    def detected(self, cuts: ArrayLike) -> tuple[Floats, Floats]:
        """The true and the false positives at each cut."""
        true_positives, false_positives = (
            scores.size - np.searchsorted(scores, np.asarray(cuts, dtype=np.float64)).astype(np.float64)
            for scores in (self.positives, self.negatives)
        )
        return true_positives, false_positives

    def cuts(self) -> Floats:
        """Every cut at which a count changes, from the strictest down."""
        return _descending(self.positives, self.negatives)

    def some_cuts(self, most: int) -> Floats:
        """At most `most` cuts. They crowd towards each class's extremes, where requirements lie."""
        picked = []
        for scores in map(finite, (self.positives, self.negatives)):
            levels = distinct(scores)
            picked.append(levels if levels.size <= most // 2 else spread(scores, most // 2))
        return _descending(*picked)

    @cached_property
    def _levels(self) -> "_Levels":
        positives, negatives = self.positives, self.negatives
        starts = np.flatnonzero(_is_first(positives))
        scores = positives if starts.size == positives.size else positives[starts]
        below = np.searchsorted(negatives, scores)
        tied = np.flatnonzero(negatives.take(below, mode="clip") == scores) if negatives.size else starts[:0]
        ties = np.zeros(below.shape)
        ties[tied] = np.searchsorted(negatives, scores[tied], "right") - below[tied]
        lower = starts.astype(np.float64)
        return _Levels(lower, np.diff(lower, append=positives.size), below.astype(np.float64), ties)

    def won(self) -> float:
        """The pairs in which the positive scores higher. A tie counts half."""
        levels = self._levels
        return _sum(levels.positives, levels.negatives_below) + _sum(levels.positives, levels.negatives) / 2

    def auc(self) -> float:
        """NaN unless there are both classes."""
        pairs = self.positives.size * self.negatives.size
        return self.won() / pairs if pairs else math.nan

    def squared_placements(self) -> tuple[float, float]:
        """Over each class, the sum of the squares of how many of the other class lie below a score."""
        levels = self._levels
        placed = levels.negatives_below + levels.negatives / 2
        passed = np.append(0, levels.negatives_below + levels.negatives)
        between = np.append(levels.negatives_below, self.negatives.size) - passed
        lower = np.append(levels.positives_below, self.positives.size)
        level = levels.positives_below + levels.positives / 2
        return _sum(levels.positives, placed, placed), _sum(between, lower, lower) + _sum(
            levels.negatives, level, level
        )

    def average_precision(self) -> float:
        """The mean over the positives of the precision at the cut that first detects each; 0 if none does."""
        if not self.positives.size:
            return math.nan
        levels, first = self._levels, int(self.positives[0] == -np.inf)
        true_positives = self.positives.size - levels.positives_below
        precision = true_positives / (true_positives + self.negatives.size - levels.negatives_below)
        return _sum(levels.positives[first:], precision[first:]) / self.positives.size


class _Levels(NamedTuple):
    """For each distinct score of a positive, how many of each class lie below it, and at it."""

    positives_below: Floats
    positives: Floats
    negatives_below: Floats
    negatives: Floats


def _sum(first: Floats, *more: Floats) -> float:
    """The sum of products. Unlike a dot product, NumPy's sum is the same on any number of threads."""
    return float(reduce(np.multiply, more, first).sum())


def _is_first(ordered: Floats) -> Mask:
    return np.append(True, ordered[1:] != ordered[:-1])[: ordered.size]


def finite(ordered: Floats) -> Floats:
    return ordered[np.searchsorted(ordered, -np.inf, "right") : np.searchsorted(ordered, np.inf)]


def distinct(ordered: Floats) -> Floats:
    first = _is_first(ordered)
    return ordered if first.all() else ordered[first]


def spread(ordered: Floats, count: int) -> Floats:
    """`count` of the values, both ends included: half at even ranks, and half at even log odds."""
    last = ordered.size - 1
    if last < 1:
        return ordered
    odds = np.geomspace(1 / (last + 1), last + 1, count // 2 + 2)[1:-1]
    shares = np.concatenate([np.linspace(0, 1, count - count // 2), odds / (1 + odds)])
    return ordered[np.unique(np.rint(shares * last).astype(np.intp))]


def _descending(*scores: Floats) -> Floats:
    levels = distinct(np.sort(np.concatenate(scores)))
    return levels[levels > -np.inf][::-1] + 0.0
