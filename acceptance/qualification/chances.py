"""How often a rule passes or fails a system whose truth is known.

Every verdict comes from the rule that `check` uses. The probabilities share no code with the bounds.
"""

import math
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np
from scipy import special

from acceptance.kinds.dispatch import rule_for
from acceptance.kinds.rule import Rule
from acceptance.spec.criteria import parse_criterion
from acceptance.stats.bounds import Floats
from acceptance.stats.tallies import Tally

CONFIDENCE = 0.95
_NEGLIGIBLE = 1e-10
_STANDARD_ERRORS = 4  # of a simulation: chance alone goes beyond them about once in 10,000 times


class Role(StrEnum):
    AT_LIMIT = "at limit"  # the system is exactly at its limit, and the promise must hold
    FOR_PASSES = "at limit, for passes"  # the same, where a FAIL takes the tested exposures as given
    GOOD = "good"  # the system is better than its limit
    MISSTATED = "misstated"  # at the limit, where the requirement file understates how bad a cluster can be
    TEXTBOOK = "textbook"  # at the limit, with an exact bound used where its assumptions do not hold


@dataclass(frozen=True)
class Chances:
    passing: float
    failing: float
    runs: int | None = None  # None if every outcome was enumerated

    def allowed(self, risk: float) -> float:
        """The most that either chance may come out as, if it truly is no more than `risk`."""
        return risk + (_STANDARD_ERRORS * math.sqrt(risk * (1 - risk) / self.runs) if self.runs else 1e-9)


# From a rule, a number of runs and a seeded generator. An enumeration needs only the first.
Experiment = Callable[[Rule, int, np.random.Generator], Chances]


@dataclass(frozen=True)
class Scenario:
    method: str
    description: str
    rule: Rule
    experiment: Experiment
    role: Role = Role.AT_LIMIT

    def measure(self, runs: int, confidence: float = CONFIDENCE) -> Chances:
        """The seed comes from the description, so no scenario depends on which others run."""
        generator = np.random.default_rng(zlib.crc32(self.description.encode()))
        return self.experiment(replace(self.rule, confidence=confidence), runs, generator)


def rule(criterion: str, **settings: Any) -> Rule:
    return rule_for(parse_criterion(criterion), CONFIDENCE, **settings)


@dataclass(frozen=True)
class Count:
    """A random count: the values that matter, and their probabilities."""

    values: Floats
    probabilities: Floats


def binomial(trials: float, chance: float) -> Count:
    mean = trials * chance
    k = _around(mean, mean * (1 - chance), trials)
    ways = special.gammaln(trials + 1) - special.gammaln(k + 1) - special.gammaln(trials - k + 1)
    return _count(k, ways + special.xlogy(k, chance) + special.xlog1py(trials - k, -chance))


def poisson(mean: float) -> Count:
    k = _around(mean, mean, math.inf)
    return _count(k, special.xlogy(k, mean) - mean - special.gammaln(k + 1))


def _around(mean: float, variance: float, most: float) -> Floats:
    reach = 7 * math.sqrt(variance) + 12
    return np.arange(max(math.floor(mean - reach), 0), min(mean + reach, most) + 0.5, dtype=np.float64)


def _count(values: Floats, logarithms: Floats) -> Count:
    matters = logarithms > math.log(_NEGLIGIBLE)
    return Count(values[matters], np.exp(logarithms[matters]))


def weighed(rule: Rule, tally: Tally, probabilities: Floats) -> Chances:
    """The chances, from a tally with one slice for each outcome."""
    judged = rule.verdicts(tally)
    return Chances(float(probabilities[judged.passed].sum()), float(probabilities[judged.failed].sum()))


def enumerated(tally_of: Callable[..., Tally], *counts: Callable[[], Count]) -> Experiment:
    """Every combination of independent counts. `tally_of` takes one array of values for each count."""

    def experiment(rule: Rule, runs: int, generator: np.random.Generator) -> Chances:
        made = [count() for count in counts]
        probabilities = np.prod(np.meshgrid(*(count.probabilities for count in made)), axis=0)
        matters = probabilities > _NEGLIGIBLE
        values = (grid[matters] for grid in np.meshgrid(*(count.values for count in made)))
        return weighed(rule, tally_of(*values), probabilities[matters])

    return experiment


def simulated(draw: Callable[[int, np.random.Generator], Tally]) -> Experiment:
    """`draw` gives a tally with one slice for each run."""

    def experiment(rule: Rule, runs: int, generator: np.random.Generator) -> Chances:
        judged = rule.verdicts(draw(runs, generator))
        return Chances(float(judged.passed.mean()), float(judged.failed.mean()), runs)

    return experiment
