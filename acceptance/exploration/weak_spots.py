"""Searches ranges of columns, and their pairs, for slices that are beyond the limit and worse than the rest.

Sums over the rows only say where to look. What is reported is decided by the requirement's own rule, on
its own tally, with the risk shared among all slices of the search (Bonferroni). Each tier of slices has
an equal part of it, so that the many pairs do not drown a plain range of one column. The shares depend on
the columns alone, so no choice that is made here, however it depends on the outcomes, can raise the risk.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, pairwise

import numpy as np
import scipy
from numpy.typing import NDArray

from acceptance.counting.survey.coded_rows import Group
from acceptance.counting.survey.survey import EVERYWHERE, Spot, Survey
from acceptance.exploration.groups import RequirementGroup
from acceptance.exploration.ranges import Ranges
from acceptance.kinds.rule import Rule
from acceptance.stats.bounds import Floats, Mask, quotient
from acceptance.stats.tallies import Counts, Totals
from acceptance.words import fold

MOST_FINDINGS = 10
_MOST_KNOWN = 30
_LEADS_EACH = 3  # from one column or pair, in one round
_PLAIN, _BAND, _PAIR = range(3)  # the tiers: a value or a range with one end, one with two ends, two columns
_BATCHES = (0, 1, 4, 12, 24)  # the leads of one round, tallied a few at a time


@dataclass(frozen=True)
class Lead:
    promise: float
    spot: Spot
    sliced_by: str | None
    rule: Rule  # the requirement's, at this spot's share of the risk


class Searcher:
    """`searches` is the number of searches that share the risk."""

    def __init__(
        self, alike: RequirementGroup, survey: Survey, ranges: Sequence[Ranges], searches: int
    ) -> None:
        self._alike, self._survey, self._ranges = alike, survey, ranges
        groups = [group for size in (1, 2) for group in combinations(range(len(ranges)), size)]
        self._sums = dict(zip(groups, survey.sums(groups, ()), strict=True))
        tiers = Counter[int]()
        for group, sums in self._sums.items():
            tiers.update(self._tiers(group)[self._by_range(group, sums)[1] > 0].tolist())
        self.slices = tiers.total()
        self.rule = alike.rule
        self._rules = {
            tier: replace(alike.rule, shared_by=searches * len(tiers) * n) for tier, n in tiers.items()
        }
        self.overall = survey.tally([EVERYWHERE])
        self._collapses = bool(alike.requirement.stated.collapse)
        self._estimates: dict[tuple[Spot, ...], float] = {}
        self._sign = 1 if self.rule.events_are_failures else -1

    def findings(self) -> tuple[list[Lead], bool]:
        """The weak spots, and whether they are all that there are.

        Each is set aside before the next is sought, so that no echo of it is reported.
        """
        confirmed: list[Lead] = []
        if not self.slices:
            return confirmed, True
        effect = self._design_effect(Counts.of(*next(iter(self._sums.values())).sum(axis=1)))
        eligible = {g: self._may_fail(self._by_range(g, of_group)) for g, of_group in self._sums.items()}
        while sums := self._remaining([g for g, of_group in eligible.items() if of_group.any()], confirmed):
            leads: list[Lead] = []
            for group, of_group in sums.items():
                events, size = of_group.reshape(2, -1).sum(axis=1)
                surprise = self._surprise(
                    self._by_range(group, of_group), self._allowed(events / (size or 1))
                )
                if (worth := eligible[group] & (surprise > 0)).any():
                    leads += self._leads(group, np.where(worth, surprise / effect, -np.inf))
            lead = self._first_confirmed(sorted(leads, key=lambda each: -each.promise), confirmed)
            if lead is None:
                break
            known = sum(bool(each.sliced_by) for each in confirmed)
            if known == _MOST_KNOWN or len(confirmed) - known == MOST_FINDINGS:
                return confirmed, False
            confirmed.append(lead)
        return confirmed, True

    def _tiers(self, group: Group) -> NDArray[np.int_]:
        """The tier of each range of a column, or of each pair of ranges of two."""
        ranges = [self._ranges[n] for n in group]
        if len(ranges) == 1:
            return np.where(ranges[0].has_two_ends, _BAND, _PLAIN)
        return np.full([len(feature.spans) for feature in ranges], _PAIR)

    def _remaining(self, groups: list[Group], confirmed: list[Lead]) -> dict[Group, Floats]:
        if not (confirmed and groups):
            return {group: self._sums[group] for group in groups}
        return dict(zip(groups, self._survey.sums(groups, [lead.spot for lead in confirmed]), strict=True))

    def _by_range(self, group: Group, sums: Floats) -> Floats:
        """From the events and size of each level, or pair of levels, to those of each range or pair."""
        if len(group) == 1:
            return sums @ self._ranges[group[0]].holds.T
        return self._ranges[group[0]].holds @ sums @ self._ranges[group[1]].holds.T

    def _surprise(self, sums: Floats, allowed: float) -> Floats:
        """The log likelihood ratio against `allowed`; 0 where that is too small to come to anything."""
        events, size = sums
        is_worse = (self._sign * (events - size * allowed) > 0) & (size > 0)
        y, m = events[is_worse], size[is_worse]
        expected = m * allowed
        rest = expected - y if self.rule.over_exposure else scipy.special.rel_entr(m - y, m - expected)
        surprise = np.zeros(events.shape)
        surprise[is_worse] = scipy.special.rel_entr(y, expected) + rest
        least = -math.log(max(rule.risk for rule in self._rules.values())) / 2
        return np.where(surprise >= least, surprise, 0)

    @cached_property
    def _limit(self) -> float | None:
        """The limit as a rate of events in the rows. A limit on windows or on clusters has no such rate."""
        rule, requirement = self.rule, self._alike.requirement
        if requirement.stated.window or requirement.weighing != "rows":
            return None
        rate = rule.failure_rate(rule.limit)
        return rate if rule.over_exposure or rule.events_are_failures else 1 - rate

    def _may_fail(self, sums: Floats) -> Mask:
        return np.greater(sums[1] if self._limit is None else self._surprise(sums, self._limit), 0)

    def _allowed(self, usual: float) -> float:
        """The worse of the usual rate and the limit."""
        if self._limit is None:
            return usual
        return max(usual, self._limit) if self._sign > 0 else min(usual, self._limit)

    def _design_effect(self, rows: Totals) -> float:
        """About how many rows count as one. Without it, chance among clusters would shape the findings."""
        if self._collapses:
            return max(float(rows.size[0] / self.overall.size[0]), 1)
        wide, narrow = (self._alike.rule.judge(each).bounds for each in (self.overall, rows))
        return max(float(quotient(wide.upper - wide.lower, narrow.upper - narrow.lower, 1)[0]) ** 2, 1)

    def _leads(self, group: Group, surprise: Floats) -> Iterator[Lead]:
        """A slice has to be more surprising the more there are like it. One that is known need not be."""
        ranges = [self._ranges[n] for n in group]
        costs = np.ix_(*(feature.cost + math.log(len(self._ranges)) for feature in ranges))
        known = {
            requirement.id: np.any([self._sliced(ranges, per) for per in requirement.stated.slicings], axis=0)
            for requirement in self._alike.slicing
        }
        is_known = np.any(list(known.values()), axis=0)
        promise = np.round(surprise - np.where(is_known, len(group), sum(costs)), 6)
        for flat in np.argsort(-promise, axis=None, kind="stable")[:_LEADS_EACH]:
            at = np.unravel_index(flat, promise.shape)
            if promise[at] > -np.inf:
                spot = tuple(
                    (n, *feature.spans[int(i)]) for n, feature, i in zip(group, ranges, at, strict=True)
                )
                sliced_by = next((name for name in known if known[name][at]), None)
                yield Lead(float(promise[at]), spot, sliced_by, self._rules[int(self._tiers(group)[at])])

    def _sliced(self, ranges: Sequence[Ranges], per: Sequence[str]) -> Mask:
        """Which ranges, or pairs of them, are made of whole slices of a `per`."""
        is_sliced = np.ones((), dtype=bool)
        for feature in ranges:
            is_whole = np.zeros(len(feature.spans), dtype=bool)
            for name, condition in feature.searched.conditions.items():
                if name in map(fold, per):
                    is_whole |= feature.made_of(condition)
            is_sliced = np.logical_and.outer(is_sliced, is_whole)
        return is_sliced

    def _first_confirmed(self, leads: list[Lead], confirmed: list[Lead]) -> Lead | None:
        """The first lead that stands out without the rows of the earlier spots, and also fails with them."""
        before = tuple(lead.spot for lead in confirmed)
        for start, stop in pairwise(_BATCHES):
            for lead in self._confirmed(leads[start:stop], before):
                if not before or lead.rule.judge(self._survey.tally([lead.spot])).failed[0]:
                    return lead
        return None

    def _confirmed(self, leads: list[Lead], without: tuple[Spot, ...]) -> list[Lead]:
        """Those that fail, and whose bound is beyond the estimate for all rows that they were sought in."""
        if not leads:
            return []
        spots = [lead.spot for lead in leads]
        tally = self._survey.tally(spots, without)
        shares = self._survey.tally(spots, without, shares=True) if self._collapses else None

        def is_weak(lead: Lead, inside: Mask) -> bool:
            judged = lead.rule.judge(tally.take(inside))
            if not judged.failed[0]:
                return False
            if shares is not None:
                judged = replace(lead.rule, largest_cluster=0).judge(shares.take(inside))
            bound = judged.bounds.lower if self._sign > 0 else judged.bounds.upper
            return bool(self._sign * (bound[0] - self._usual(without)) > 0)

        return [
            lead
            for lead, inside in zip(leads, np.eye(len(leads), dtype=bool), strict=True)
            if is_weak(lead, inside)
        ]

    def _usual(self, without: tuple[Spot, ...]) -> float:
        """The estimate for all rows outside some spots.

        Under `collapse`, a cluster's few rows in a spot all fail more readily than its many rows elsewhere,
        so shares of rows are compared.
        """
        if without not in self._estimates:
            tally = self._survey.tally([EVERYWHERE], without, shares=self._collapses)
            self._estimates[without] = float(self.rule.judge(tally).estimate[0])
        return self._estimates[without]
