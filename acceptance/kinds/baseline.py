"""A release against its baseline, as in `miss_rate <= baseline + 0.5%` or `misses <= 1.2 * baseline`."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from acceptance.kinds.columns import Columns, as_counts, as_rows
from acceptance.kinds.proportion import Proportion
from acceptance.kinds.rate import Rate
from acceptance.kinds.rule import Estimate, Judgement, Problems, Rule
from acceptance.spec.criteria import Method
from acceptance.stats import comparison
from acceptance.stats.bounds import Floats, quotient
from acceptance.stats.tallies import Counts, Pairs, Releases, Tally

if TYPE_CHECKING:
    from acceptance.counting.counter import RequirementCounter
    from acceptance.spec.resolution import ResolvedRequirement


class AgainstBaseline(Rule):
    """The estimate is the difference between the releases, or their ratio."""

    name = "'baseline'"
    why_no_others = "its bound is on the change in one plain metric, at a single look"
    on_correlated_rows: ClassVar[frozenset[Method]] = frozenset()
    why_not_explored = "it compares two releases"
    has_two_counts = True
    of_one_release: ClassVar[type[Rule]]

    def bound(self, tally: Tally) -> Estimate:
        if not isinstance(tally, Releases):
            raise self.wrong_tally()
        new, old = tally.first, tally.second
        if self.method != "observed" and not (isinstance(new, Counts) and isinstance(old, Counts)):
            raise self.wrong_tally()
        method = "mover-paired" if isinstance(tally, Pairs) else "mover"
        crossed, other = new.events * old.size, old.events * new.size  # one rounding, so that ties stay ties
        if self.criterion.baseline == "difference":
            value = (crossed - other) * self.per / (new.size * old.size)
            return Estimate(value, self._contrast(tally)(np.ones(value.shape)).scaled(self.per), method)
        return self._ratio(
            tally, np.where(crossed + other == 0, np.nan, quotient(crossed, other, np.inf)), method
        )

    @abstractmethod
    def _contrast(self, tally: Releases) -> comparison.Contrast: ...

    def _ratio(self, tally: Releases, value: Floats, method: str) -> Estimate:
        return Estimate(value, comparison.ratio(self._contrast(tally), value), method)

    def count(self, counter: RequirementCounter) -> Tally:
        from acceptance.counting.pairs import paired

        if counter.requirement.paired:
            return paired(counter.grid, *(release.selection for release in counter.releases))
        return Releases(*map(counter.tally, counter.releases))

    def details(self, counter: RequirementCounter, tally: Tally, judgement: Judgement) -> Columns:
        assert isinstance(tally, Releases)
        alone = self.as_kind(
            self.of_one_release, criterion=replace(self.criterion, baseline=None), at_least=0
        )
        sides = {"release": tally.first, "baseline": tally.second}
        both: Columns = {
            name: as_rows(alone.measured(side, alone.judge(side))) for name, side in sides.items()
        }
        if isinstance(tally, Pairs):
            both |= {"newly_failed": as_counts(tally.new_only), "newly_fixed": as_counts(tally.baseline_only)}
        return super().details(counter, tally, judgement) | {"comparison": as_rows(both)}


class ProportionAgainstBaseline(AgainstBaseline, Proportion):
    features = frozenset({"baseline", "collapse", "window", "weigh"})
    of_one_release = Proportion

    def _contrast(self, tally: Releases) -> comparison.Contrast:
        if not isinstance(tally, Pairs):
            sides = tally.first, tally.second
            return comparison.unpaired(
                *(comparison.proportion(each.events, each.size, risk=self.risk) for each in sides)
            )
        ours, theirs, both, size = tally.new_only, tally.baseline_only, tally.both, tally.first.size
        if not self.events_are_failures:
            ours, theirs, both = theirs, ours, size - ours - theirs - both
        return comparison.paired(ours, theirs, both, size, risk=self.risk)

    def problems(self, requirement: ResolvedRequirement) -> Problems:
        metric = self.criterion.built_in
        if requirement.paired and metric and metric.name in ("precision", "npv"):
            yield (
                "baseline",
                f"{metric.name} has other trials in each release, so it cannot be paired. Remove 'key'.",
            )


class RateAgainstBaseline(AgainstBaseline, Rate):
    features = frozenset({"baseline"})
    why_no_others = f"{Rate.why_no_others}, and {AgainstBaseline.why_no_others}"
    of_one_release = Rate

    def _contrast(self, tally: Releases) -> comparison.Contrast:
        sides = tally.first, tally.second
        return comparison.unpaired(
            *(comparison.rate(each.events, each.size, risk=self.risk) for each in sides)
        )

    def _ratio(self, tally: Releases, value: Floats, method: str) -> Estimate:
        new, old = tally.first, tally.second
        bounds = comparison.rate_ratio(new.events, new.size, old.events, old.size, risk=self.risk)
        return Estimate(value, bounds, "conditional-ratio")
