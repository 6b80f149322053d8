"""A release against its baseline, with every outcome enumerated."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import special

from acceptance.kinds.rule import Rule
from acceptance.qualification.chances import (
    Chances,
    Experiment,
    Role,
    Scenario,
    binomial,
    enumerated,
    poisson,
    rule,
    weighed,
)
from acceptance.stats.bounds import Floats
from acceptance.stats.tallies import Counts, Pairs, Releases

# The size and the true value of the release, and of the baseline. Those from the fifth on are the hardest
# on plain square-and-add.
_UNPAIRED = (
    (2000, 0.015, 2000, 0.01),
    (600, 0.0051, 100_000, 0.0001),
    (100, 0.5, 100, 0.4),
    (100_000, 0.0002, 300, 0.0001),
    (1, 0.6, 1, 0.205),
    (20, 0.991, 42, 0.012),
    (1312, 0.99985, 2850, 0.00014),
    (55, 0.00245, 1, 0.409),
    (1527, 0.09765, 115, 0.00105),
    (1314, 0.99859, 7307, 0.98172),
    (1836, 0.22945, 32, 0.00627),
)
# The pairs, and the chances that only the release fails, only the baseline, and both.
_PAIRED = (
    (539, 0.0055, 0.0005, 0.001),
    (539, 0.005, 0.0, 0.01),
    (2000, 0.007, 0.002, 0.002),
    (100_000, 0.00003, 0.00001, 0.00001),
    (100, 0.5, 0.5, 0.0),
    (40, 0.5, 0.4, 0.05),
    (1, 0.649, 0.267, 0.036),
    (5, 0.2, 0.75, 0.01),
    (200, 0.01, 0.985, 0.0),
    (300, 0.08, 0.002, 0.002),
    (30, 0.02, 0.05, 0.9),
)
# The exposure and the events expected, of the release and of the baseline.
_RATES = (
    (1e4, 3.1, 1e4, 0.1),
    (1e4, 12, 1e4, 10),
    (1e3, 3, 1e6, 100),
    (1e6, 150, 1e4, 0.12),
    (3e4, 60, 1e4, 2),
)


def scenarios() -> Iterator[Scenario]:
    for n, new, m, old in _UNPAIRED:
        text = f"{new:g} in {n:,} trials against {old:g} in {m:,}"
        yield from _both_ways("baseline, unpaired", text, new, old, partial(_unpaired, n, new, m, old))
    for n, new, old, both in _PAIRED:
        text = f"{n:,} pairs, {new:g} newly missed, {old:g} newly caught, {both:g} missed by both"
        yield from _both_ways(
            "baseline, paired", text, new + both, old + both, partial(_paired, n, new, old, both)
        )
    yield from _rates()
    yield from _good_systems()


def _both_ways(
    name: str, text: str, new: float, old: float, make: "partial[Experiment]"
) -> Iterator[Scenario]:
    for criterion, of_misses in (
        (f"miss_rate <= baseline {new - old:+}", True),
        (f"recall >= baseline {old - new:+}", False),
        (f"miss_rate <= {new / old} * baseline", True),
        (f"recall >= {(1 - new) / (1 - old)} * baseline", False),
    ):
        judge = rule(criterion)
        label = f"{name} {judge.criterion.baseline}"
        yield Scenario(label, f"{judge.criterion.metric}, {text}", judge, make(of_misses))


def _tally(new: Floats, n: float, old: Floats, m: float, of_misses: bool = True) -> Releases:
    return Releases(Counts.of(new if of_misses else n - new, n), Counts.of(old if of_misses else m - old, m))


def _unpaired(n: int, new: float, m: int, old: float, of_misses: bool = True) -> Experiment:
    counts = partial(binomial, n, new), partial(binomial, m, old)
    return enumerated(lambda ours, theirs: _tally(ours, n, theirs, m, of_misses), *counts)


def _paired(n: int, new: float, old: float, both: float, of_misses: bool = True) -> Experiment:
    def experiment(judge: Rule, runs: int, generator: np.random.Generator) -> Chances:
        grid = np.reshape(np.meshgrid(*(binomial(n, chance).values for chance in (new, old, both))), (3, -1))
        cells = np.vstack([grid, n - grid.sum(axis=0)])[:, grid.sum(axis=0) <= n]
        chances = np.array([[new], [old], [both], [max(1 - new - old - both, 0)]])
        terms = special.xlogy(cells, chances) - special.gammaln(cells + 1)
        probabilities = np.exp(special.gammaln(n + 1) + terms.sum(axis=0))
        matters = probabilities > 1e-9
        ours, theirs, shared, _ = cells[:, matters]
        pairs = Pairs.of(ours, theirs, shared, np.full(ours.shape, float(n)), events_fail=of_misses)
        return weighed(judge, pairs, probabilities[matters])

    return experiment


def _exposures(km: float, new: float, old_km: float, old: float) -> Experiment:
    counts = partial(poisson, new), partial(poisson, old)
    return enumerated(lambda ours, theirs: _tally(ours, km, theirs, old_km), *counts)


def _rates() -> Iterator[Scenario]:
    for km, new, old_km, old in _RATES:
        ours, theirs = new / km * 1000, old / old_km * 1000
        text = f"{new:g} events expected in {km:,.0f} km against {old:g} in {old_km:,.0f} km"
        for kind, limit in (
            ("difference", f"baseline {ours - theirs:+}"),
            ("ratio", f"{ours / theirs} * baseline"),
        ):
            for sign, start in (("<=", ""), (">=", "a limit from below, ")):
                judge = rule(f"brakes {sign} {limit} per 1,000 km")
                yield Scenario(
                    f"baseline, rate {kind}", start + text, judge, _exposures(km, new, old_km, old)
                )


def _good_systems() -> Iterator[Scenario]:
    """The release is as good as its baseline."""
    unpaired, paired = _unpaired(5000, 0.01, 5000, 0.01), _paired(2000, 0.001, 0.001, 0.009)
    rates = _exposures(1e5, 50, 1e5, 50)
    for name, criterion, text, experiment in (
        (
            "unpaired difference",
            "miss_rate <= baseline + 0.5%",
            "+ 0.5%, both at 1%, 5,000 trials each",
            unpaired,
        ),
        ("unpaired ratio", "miss_rate <= 1.5 * baseline", "1.5 ×, both at 1%, 5,000 trials each", unpaired),
        (
            "paired difference",
            "miss_rate <= baseline + 0.5%",
            "+ 0.5%, both at 1%, 2,000 pairs, 0.2% differ",
            paired,
        ),
        (
            "paired ratio",
            "miss_rate <= 1.5 * baseline",
            "1.5 ×, both at 1%, 2,000 pairs, 0.2% differ",
            paired,
        ),
        (
            "rate difference",
            "brakes <= baseline + 3 per 10,000 km",
            "+ 3, both at 5 per 10,000 km, 100,000 km each",
            rates,
        ),
        ("rate ratio", "brakes <= 1.6 * baseline per km", "1.6 ×, 50 events expected of each", rates),
    ):
        yield Scenario(f"baseline, {name}", text, rule(criterion), experiment, Role.GOOD)
