"""Sequential tests in a campaign: each slice stops as soon as it passes, or else at its longest size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from acceptance.errors import InputError
from acceptance.kinds.dispatch import kind_problems
from acceptance.planning.model import Model
from acceptance.planning.outlook import OneCount
from acceptance.planning.sequential import design, exits
from acceptance.planning.sizes import smallest_size
from acceptance.planning.uneven import TwoKinds
from acceptance.spec.resolution import ResolvedRequirement
from acceptance.spec.slices import declared_parts
from acceptance.stats.bisection import Index, least_amount, least_whole
from acceptance.stats.bounds import Floats, Mask
from acceptance.words import listing

_MOST_COUNTS = 1500  # at which a slice can pass; more take too long to work through


def made_sequential(
    requirements: Sequence[ResolvedRequirement],
) -> tuple[list[ResolvedRequirement], list[str]]:
    """The requirements, with `method: sequential` wherever that is sound, and what the user must know."""
    planned, changed, fixed = [], [], []
    for requirement in requirements:
        method = requirement.stated.method
        tried = replace(requirement, stated=requirement.stated.model_copy(update={"method": "sequential"}))
        problems = [said for part in declared_parts(tried) for _, said in kind_problems(part)]
        if method not in ("auto", "sequential"):
            problems = [f"it has 'method: {method}'."]
        planned.append(requirement if problems else tried)
        changed += [requirement.id] * (method == "auto" and not problems)
        fixed += [
            f"{requirement.id} keeps a fixed size: {said.split('. ')[0].rstrip('.')}."
            for said in problems[:1]
        ]
    if len(fixed) == len(planned):
        raise InputError(f"no requirement can be tested sequentially. {' '.join(fixed[:5])}")
    add = (
        f"Before testing starts, add  method: sequential  to {listing(changed)}, and keep 'expect' as it is."
    )
    return planned, [add] * bool(changed) + fixed


@dataclass(frozen=True)
class Stopping(OneCount):
    """A slice needs its longest size: the least by which it has passed with the wanted chance.

    Where there are too many counts to follow, that is the size for one look, and its chance and average
    are NaN.
    """

    longest: Floats
    chances: Floats
    averages: Floats
    fixed: Floats  # the size of a test that is not sequential, for comparison

    @classmethod
    def of(cls, outlook: OneCount, power: float) -> Self:
        model, rates = outlook.model, outlook.rates
        where = np.arange(rates.size)
        if model.shape is None or model.shape.mean.size == 1:
            rates, where = np.unique(rates, return_inverse=True)
        one_look = smallest_size(model, rates, power)
        rows = [
            _of_slice(model.take(np.array([n])), rate, one_look[n], power) for n, rate in enumerate(rates)
        ]
        longest, chances, averages = np.array(rows).reshape(-1, 3)[where].T
        fixed = smallest_size(replace(model, rule=replace(model.rule, method="auto")), outlook.rates, power)
        return cls(model, outlook.basis, outlook.rates, outlook.seen, longest, chances, averages, fixed)

    def needed(self, power: float, among: Mask, *, steady: bool = False) -> Floats:
        return np.where(among, self.longest, np.inf)

    def assess(self, sizes: Floats) -> tuple[Floats, Floats]:
        """A size beyond the longest can only add to the chance."""
        is_known = np.isfinite(self.chances)
        return sizes * np.nan, self.chances if is_known.all() else np.where(
            is_known, self.chances, super().assess(sizes)[1]
        )


def _of_slice(model: Model, rate: float, one_look: float, power: float) -> tuple[float, float, float]:
    """Looking all the time can only help, so the longest size is at most that for one look."""
    if rate == 0:
        return one_look, 1.0, one_look
    if not np.isfinite(one_look):
        return one_look, np.nan, np.nan
    if model.wants_events:
        try:
            lines = design(model, power, one_look)
        except InputError:
            return one_look, np.nan, np.nan
        outcome = lines.outcome(rate)
        return lines.longest, outcome.power, outcome.mean_size
    kinds = TwoKinds.of(model, rate) if model.is_uneven.any() else None
    per_size = float((kinds.share * kinds.clusters(1.0) if kinds else rate * model.draws(np.ones(1)))[0])
    expected = per_size * one_look
    counts = np.arange(min(expected + 6 * np.sqrt(expected) + 6, _MOST_COUNTS + 1))
    if counts.size > _MOST_COUNTS:
        return one_look, np.nan, np.nan
    line = _pass_line(kinds, counts, one_look) if kinds else model.size_for(counts)
    line = line[np.isfinite(line)]
    stops = exits(line, np.append(line * 0, line[-1]), per_size, whole=not model.is_rate)[0]
    chances = np.cumsum(stops)
    longest = line[min(int(np.searchsorted(chances, power)), line.size - 1)]
    return longest, stops[line <= longest].sum(), longest - stops @ np.maximum(longest - line, 0)


def _pass_line(kinds: TwoKinds, counts: Floats, guess: float) -> Floats:
    """The size that passes with each number of bad clusters."""

    def passes(size: Floats, at: Index) -> Mask:
        return kinds.rule.verdicts(kinds.take(at * 0).tally_with(counts[at], size)).passed

    guesses = np.full(counts.shape, guess)
    if kinds.model.is_rate:
        return least_amount(passes, guesses, rough=True)
    return least_whole(passes, guesses, low=1, stride=guesses / 2)
