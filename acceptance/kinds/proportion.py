"""A share of trials, such as `miss_rate <= 1%`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from acceptance.kinds.columns import Columns, as_counts, as_numbers
from acceptance.kinds.rule import Estimate, Feature, Judgement, Rule, StoredKind
from acceptance.spec.criteria import Method
from acceptance.stats.bounds import Bounds, Floats, quotient
from acceptance.stats.clusters import effective_trials, worst_cluster
from acceptance.stats.exact import clopper_pearson, rule_of_three
from acceptance.stats.sequential import sequential_proportion
from acceptance.stats.tallies import ClusterSums, Counts, Tally
from acceptance.words import percent

if TYPE_CHECKING:
    from acceptance.counting.counter import RequirementCounter


class Proportion(Rule):
    name = "a proportion"
    stored_as: ClassVar[StoredKind] = "proportion"
    features: ClassVar[frozenset[Feature]] = frozenset(
        {"collapse", "window", "weigh", "mix", "baseline", "prevalence", "sequential", "rule_of_three"}
    )
    why_no_others = ""
    on_correlated_rows: ClassVar[frozenset[Method]] = frozenset({"auto"})

    def bound(self, tally: Tally) -> Estimate:
        if isinstance(tally, ClusterSums) and self.method in ("auto", "observed"):
            return Estimate(
                tally.events / tally.size, worst_cluster(self._stated(tally), risk=self.risk), "worst-cluster"
            )
        if not isinstance(tally, Counts):
            raise self.wrong_tally()
        value = tally.events / tally.size
        if self.method == "sequential":
            return Estimate(value, self._at_every_look(tally), "sequential")
        exact = clopper_pearson(tally.events, tally.size, risk=self.risk)
        if self.method != "rule_of_three":
            return Estimate(value, exact, "clopper-pearson")
        clean, figure = self.failures(tally) == 0, self._rule_of_three(tally)
        lower, upper = (exact.lower, figure) if self.events_are_failures else (figure, exact.upper)
        bounds = Bounds(np.where(clean, lower, exact.lower), np.where(clean, upper, exact.upper))
        return Estimate(value, bounds, "clopper-pearson", by_rule_of_three=clean)

    def _stated(self, sums: ClusterSums) -> ClusterSums:
        return replace(sums, largest=np.maximum(sums.largest, self.largest_cluster))

    def _at_every_look(self, tally: Counts) -> Bounds:
        if self.expect is None:
            raise self.wrong_tally()
        expect, limit = self.failure_rate(self.expect), self.failure_rate(self.limit)
        bounds = sequential_proportion(
            self.failures(tally), tally.size, expect=expect, limit=limit, risk=self.risk
        )
        return bounds if self.events_are_failures else bounds.mirrored()

    def _rule_of_three(self, tally: Counts) -> Floats:
        if self.events_are_failures:
            return rule_of_three(tally.size, risk=self.risk)
        # One rounding only, so that 10 clean trials show a recall of just 70%.
        return np.maximum(quotient(tally.size - rule_of_three(1, risk=self.risk, per=1), tally.size), 0)

    def details(self, counter: RequirementCounter, tally: Tally, judgement: Judgement) -> Columns:
        found = super().details(counter, tally, judgement) | self.cluster_details(tally, judgement)
        if isinstance(tally, Counts) and self.method in ("auto", "rule_of_three"):
            is_clean = judgement.tested & (self.failures(tally) == 0)
            found["rule_of_three"] = as_numbers(np.where(is_clean, self._rule_of_three(tally), np.nan))
        return found

    def cluster_details(self, tally: Tally, judgement: Judgement) -> Columns:
        if not isinstance(tally, ClusterSums) or self.method == "observed":
            return {}
        at, sums = judgement.tested, self._stated(tally)
        effective = np.full(at.shape, np.nan)
        effective[at] = effective_trials(
            self.events_are_failures, sums.events[at], sums.size[at], sums.take(at)
        )
        sizes = [size or None for size in as_counts(np.where(at, sums.largest, 0))]
        return {"effective_trials": as_numbers(effective), "largest_cluster": sizes}

    def amount(self, value: float) -> str:
        return percent(value)
