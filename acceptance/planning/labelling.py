"""Plans for `sample` and `weight`: the labels or runs that a slice needs, and what the design saves."""

from dataclasses import dataclass, replace

import numpy as np

from acceptance.kinds.rule import Rule
from acceptance.planning.outlook import OneCount, outlook_of
from acceptance.planning.sizes import smallest_size
from acceptance.planning.stopping import Stopping
from acceptance.planning.yields import PoolSize, fixed_size, sequential_size
from acceptance.spec.resolution import ResolvedRequirement
from acceptance.stats.bounds import Floats
from acceptance.stats.flagging import Yield
from acceptance.stats.tallies import Tally, Weighted

_ONE_IN = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20)  # the designs to compare


@dataclass(frozen=True)
class Design:
    """One slice under one `one_in`. Sizes are in the requirement's unit."""

    one_in: int
    labelled: float  # the share of the pool
    fixed: PoolSize
    sequential: PoolSize | None  # None without an expected value
    is_sequential: bool  # whether the requirement is judged that way

    @property
    def chosen(self) -> PoolSize:
        return self.sequential if self.sequential and self.is_sequential else self.fixed

    @property
    def labels(self) -> float:
        """For a sequential test, on average."""
        return self.labelled * float(np.fmin(self.chosen.average, self.chosen.size))


@dataclass(frozen=True)
class Labelling(Stopping):
    """Its sizes count what is labelled, or run, and not the pool that it is drawn from."""

    stated: Design
    designs: list[Design]  # for `sample`, in order of `one_in`
    plain: float  # the fixed size where every row is labelled and counts the same
    mean_weight: float  # as a share of the largest, under `weight`

    @property
    def best(self) -> Design:
        """The stated design, unless another saves more than 2% of its labels."""
        return min(self.designs, key=lambda each: each.labels * (0.98 if each is self.stated else 1))

    def power_after(self, more: Floats) -> Floats:
        return more * np.nan


def unweighted_outlook(
    requirement: ResolvedRequirement, rule: Rule, slices: int, tally: Tally | None
) -> OneCount:
    """The sizes in hand and the lengths of the clusters. The plain counts of failures foretell nothing."""
    outlook = outlook_of(requirement, rule, slices, tally.unweighted if isinstance(tally, Weighted) else None)
    assert isinstance(outlook, OneCount)
    return replace(outlook, basis="none", rates=np.zeros(slices)) if outlook.basis == "results" else outlook


def labelling(
    requirement: ResolvedRequirement, outlook: OneCount, tally: Tally | None, power: float
) -> Labelling:
    """`outlook` is the unweighted one. Every slice is taken to be alike."""
    model, rule, sample = outlook.model, outlook.model.rule, requirement.side.data.sample
    rate = float(outlook.rates[0])
    mean_weight, light_share, light_weight = _weights(requirement, tally)
    # A cluster is taken to fail throughout, and as if it were one of fewer that have the largest size.
    fill = float(model.shape.mean.min()) / max(rule.largest_cluster, 1) if model.shape else 1.0
    scale = mean_weight * (1 / rule.burst if rule.over_exposure else min(fill, 1))
    at_one_look = replace(model.take(np.zeros(1, int)), rule=replace(rule, method="auto"))
    plain = float(smallest_size(at_one_look, rate, power)[0])

    def design(one_in: int) -> Design:
        catches, marks = (sample.catches, sample.marks) if sample else (light_share, 0.0)
        units = Yield.of(rate, one_in=one_in, catches=catches, marks=marks, is_rate=rule.over_exposure)
        units = _scaled(units, scale, light_weight)
        tuned = replace(rule, sample=sample and sample.model_copy(update={"one_in": one_in}))
        if one_in == 1 and not light_share:  # every failure weighs the same, as in the plain test
            fixed = PoolSize(plain / mean_weight, power)
        else:
            fixed = fixed_size(units, rule.labelled_limit, rule.risk, power)
        sequential = _sequential(tuned, units, power) if rule.expect is not None else None
        return Design(one_in, units.labelled, fixed, sequential, rule.method == "sequential")

    designs = {one_in: design(one_in) for one_in in (sorted({*_ONE_IN, sample.one_in}) if sample else [1])}
    stated, each = designs[sample.one_in if sample else 1], np.ones(outlook.rates.shape)

    def labels(pool: float) -> Floats:
        amount = np.maximum(pool * stated.labelled * each, model.floor)
        return amount if rule.over_exposure else np.ceil(amount)

    return Labelling(
        model,
        outlook.basis,
        outlook.rates,
        outlook.seen,
        labels(stated.chosen.size),
        stated.chosen.chance * each,
        labels(stated.chosen.average),
        labels(stated.fixed.size),
        stated,
        list(designs.values()),
        plain,
        mean_weight,
    )


def _sequential(rule: Rule, units: Yield, power: float) -> PoolSize:
    bet = rule.bet()
    limit = bet["limit"]
    stake = (1 - bet["expect"] / limit) / (1 if rule.over_exposure else 1 - limit)
    return sequential_size(units, min(stake, 1 - 1e-12), limit, rule.risk, power)


def _weights(requirement: ResolvedRequirement, tally: Tally | None) -> tuple[float, float, float]:
    """The mean weight of a trial, the share of the failure rate that light failures make, and their weight.

    Weights are shares of the largest, and the other failures have the largest. Without results all failures
    do, and weights are taken to average 1, as likelihood ratios do.
    """
    largest = requirement.side.data.largest_weight or 1.0
    if not isinstance(tally, Weighted) or not tally.weighted.size.any():
        return min(1 / largest, 1.0), 0.0, 1.0
    units, mean = tally.weighted.units, float(tally.weighted.size.sum() / tally.size.sum())
    # The two kinds have the first three moments of the failures seen, with one more of the largest weight.
    first, second, third = (float(units.count @ np.minimum(units.y, 1) ** n) + 1 for n in (1, 2, 3))
    if tally.clusters is not None or min(first - second, second - third) < 1e-6:
        return mean, 0.0, 1.0
    light = (second - third) / (first - second)
    return mean, (first - second) / (1 - light) / first, light


def _scaled(units: Yield, scale: float, light_weight: float) -> Yield:
    """With `scale` times the evidence in each trial, and the first kind of failure lighter and commoner."""
    weights = np.where(np.arange(units.y.size) == 0, light_weight, 1.0)
    return replace(
        units,
        y=units.y * weights,
        m=units.m * weights,
        count=units.count * scale / weights,
        exposure=units.exposure * scale,
    )
