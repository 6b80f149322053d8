"""Plans for requirements on measured values, from an expected value and a spread or from results in hand."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from acceptance.errors import InputError
from acceptance.kinds.of_values import Forecast, OfValues
from acceptance.kinds.rule import Rule
from acceptance.stats.bisection import least_whole
from acceptance.stats.bounds import Floats, Mask
from acceptance.stats.tallies import Tally
from acceptance.stats.values import PairedValues

if TYPE_CHECKING:
    from acceptance.spec.resolution import ResolvedRequirement

_MOST_UNITS = 1e10
_COMPARED = (0.5, 0.8, 0.9, 0.95, 0.99)  # chances of passing


def size_for(rule: OfValues, forecast: Forecast, power: float) -> Floats:
    """The least number of independent units that pass with this chance, or infinity."""
    sizes = np.full(forecast.mean.shape, np.inf)
    at = np.flatnonzero(rule.chance(forecast, np.full(sizes.shape, _MOST_UNITS)) >= power)
    if at.size:
        sizes[at] = least_whole(
            lambda size, among: rule.chance(forecast.take(at[among]), size) >= power,
            np.full(at.shape, 64.0),
            low=1,
            high=_MOST_UNITS,
            stride=64,
        )
    return sizes.clip(min=rule.at_least)


@dataclass(frozen=True)
class ValueOutlook:
    """What to expect of one requirement's slices. Without a rule or a forecast, none has a size."""

    rule: OfValues | None
    forecast: Forecast | None
    basis: Literal["stated", "results", "none"]
    in_hand: Floats

    @property
    def hopeful(self) -> Mask:
        return self.assess(np.full(self.in_hand.shape, _MOST_UNITS))[1] > 0.5

    @property
    def expected(self) -> Floats:
        return self.rule.figure(self.forecast.mean) if self.rule and self.forecast else self.in_hand * np.nan

    def needed(self, power: float, among: Mask, *, steady: bool = False) -> Floats:
        sizes = np.full(among.shape, np.inf)
        if self.rule and self.forecast and among.any():
            sizes[among] = size_for(self.rule, self.forecast.take(among), power)
        return sizes

    def assess(self, sizes: Floats) -> tuple[Floats, Floats]:
        """No number of failures is allowed or refused, so there are only the chances."""
        unknown = np.full(sizes.shape, np.nan)
        return unknown, self.rule.chance(self.forecast, sizes) if self.rule and self.forecast else unknown

    def power_after(self, more: Floats) -> Floats:
        """As for a fresh test of the whole size."""
        return self.assess(np.maximum(self.in_hand + more, 1))[1]

    @property
    def why_no_size(self) -> str:
        if self.rule is None:
            return "there is no plan for a criterion of this form; plan each limit or release by itself"
        if self.forecast is None:
            return "the size depends on the values; state expect and spread, or run a pilot"
        if self.basis == "results":
            return "the results so far are no better than the limit; improve the system, or state expect"
        return "the expected values do not meet the limit, or are too close to it"

    @property
    def notes(self) -> list[str]:
        if self.rule is None or self.forecast is None:
            return []
        if self.basis == "none":
            return ["The smallest test is one whose values do not vary, and are as good as can be expected."]
        is_widest = self.basis == "stated" and self.rule.spread is None and not self.in_hand.any()
        on_clusters = ["The spread is that of the clusters' means."] * (self.rule.largest_cluster > 0)
        return [*model_notes(self.rule), *on_clusters, *[WIDEST] * is_widest]


WIDEST = "The values are taken to vary as much as their range allows. State their spread to test less."


def model_notes(rule: OfValues) -> list[str]:
    if rule.method == "normal":
        return ["The values are taken to be normal. The expected value is their mean."]
    return ["The chance takes the mean of a test to be normally distributed, so it is approximate."]


def outlook_of_values(
    requirement: "ResolvedRequirement", rule: Rule, slices: int, tally: Tally | None, fill: float
) -> ValueOutlook:
    """What is stated wins over the results in hand. A slice with few results is taken to be like the rest."""
    totals = tally and tally.totals
    in_hand = np.zeros(slices) if not totals else totals.size if totals.clusters is None else totals.clusters
    paired = requirement.paired or isinstance(tally, PairedValues)
    model = rule.planned_as(paired=paired) if isinstance(rule, OfValues) else None
    if model is None or rule.method == "observed":
        return ValueOutlook(None, None, "none", in_hand)
    seen = _filled(model.seen(tally)) if tally else None
    stated = model.forecast(rule.expect, rule.spread)
    stated = stated and replace(stated, fill=np.array([fill])).take(np.zeros(slices, dtype=np.intp))
    if seen is None:
        return ValueOutlook(
            model, stated, "stated" if stated and rule.expect is not None else "none", in_hand
        )
    if rule.expect is None:
        return ValueOutlook(model, seen, "results", in_hand)
    mean = stated.mean if stated else np.full(slices, rule.expect)
    deviation = stated.deviation if stated and rule.spread is not None else seen.deviation
    return ValueOutlook(model, replace(seen, mean=mean, deviation=deviation), "stated", in_hand)


def _filled(seen: Forecast) -> Forecast | None:
    """One unit shows no spread, so such a slice gets the average of the others. None if there are none."""
    weights = np.where(seen.in_hand > 1, seen.in_hand, 0)
    if not weights.any():
        return None
    mean, variance, fill = (
        np.where(weights > 0, each, np.average(each, weights=weights))
        for each in (seen.mean, seen.deviation**2, seen.fill)
    )
    return Forecast(mean, np.sqrt(variance), seen.in_hand, fill)


@dataclass(frozen=True)
class ValuePlan:
    """The plan for one criterion, on independent values."""

    rule: OfValues
    size: float
    power: float | None  # None for the smallest test, which has no expected value
    wanted_power: float | None
    options: list[tuple[float, float]]  # other sizes, each with its chance


def plan_values(rule: OfValues, power: float, budget: float | None) -> ValuePlan:
    for _, problem in rule.limit_problems():
        raise InputError(problem)
    forecast = rule.forecast(rule.expect, rule.spread)
    if forecast is None:
        raise InputError("--normal needs --expect and --spread: the values' mean and standard deviation.")
    size = budget or float(size_for(rule, forecast, power)[0])
    if not math.isfinite(size):
        raise InputError(
            f"such values do not meet '{rule.criterion.text}', or are so close to the limit that a test "
            "would need more than 1e10 of them. Expect better values, or relax the limit."
        )
    if rule.expect is None:
        return ValuePlan(rule, size, None, None, [])
    sizes = np.unique([size, *(size_for(rule, forecast, each)[0] for each in _COMPARED)])
    sizes = sizes[np.isfinite(sizes)]
    chances = rule.chance(forecast.take(np.zeros(sizes.size, dtype=np.intp)), sizes)
    options = dict(zip(sizes.tolist(), chances.tolist(), strict=True))
    return ValuePlan(rule, size, options[size], None if budget else power, list(options.items()))
