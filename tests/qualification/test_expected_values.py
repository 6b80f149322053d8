"""What the self-test expects does not come from the code that it tests."""

import formulas
import pytest
from scipy import optimize, stats

from acceptance.qualification.cases import CASES

RISK = 0.05


def sequential():
    spread = stats.betabinom.pmf(3, 1500, 1, 0.99 / 0.02)
    lower = optimize.brentq(lambda p: spread / stats.binom.pmf(3, 1500, p) - 20, 1e-6, 0.002, xtol=1e-15)
    return lower, formulas.sequential_upper(3, 1500, 0.005, RISK)


def at_prevalence():
    recall, alarms = formulas.clopper_pearson(69, 100, RISK / 2), formulas.clopper_pearson(60, 900, RISK / 2)
    return [r / (r + 99 * a) for r, a in zip(recall, alarms[::-1], strict=True)]


def sequential_rate():
    """The exponential spread has a mean of 6, so it gives a geometric count with a mean of 60."""

    def root(likelihood, *between):
        return optimize.brentq(lambda rate: likelihood / stats.poisson.pmf(16, 10 * rate) - 20, *between)

    return root(stats.geom.pmf(17, 1 / 61), 0.1, 1.6), root(stats.poisson.pmf(16, 15), 1.6, 9)


DRIVES = [(0, 100)] * 90 + [(1, 100)] * 8 + [(4, 100)] * 2
CHANGES = [(1, 1)] * 4 + [(0, 1)] * 535
BOUNDS = {
    "400 clean tracks, with nothing to limit their length": (0, 1 - RISK ** (1 / 400)),
    "299 clean trials": (0, 1 - RISK ** (1 / 299)),
    "298 clean trials": (0, 1 - RISK ** (1 / 298)),
    "31 misses in 100": formulas.clopper_pearson(69, 100, RISK),
    "a condition that was never tested": (None, None),
    "the rule of three": (0, 3 / 300),
    "16 events in 10,000 km": formulas.garwood(16, 10, RISK),
    "the same in bursts": [1000 * bound for bound in formulas.clustered_rate(DRIVES, 5, RISK)],
    "3,000 clean frames of two tracks": (0, 1 - RISK**0.5),
    "a miss in every track, and one track lost": formulas.gaffke([(1, 30)] * 99 + [(30, 30)], RISK),
    "a mix of day and night": formulas.poisson_form([0.0007] + [0.0015] * 20, 0.0015, 1, RISK),
    "a sequential test": sequential(),
    "a quantile": (0.1, 0.4),
    "F1": [2 * j / (1 + j) for j in formulas.clopper_pearson(43, 50, RISK)],
    "six perfectly ranked rows": (RISK ** (1 / 3), 1),
    "precision at another prevalence": at_prevalence(),
    "4 newly missed in 539 pairs": (
        formulas.gaffke_lower(CHANGES, (-1, 1), RISK, (-1, 1)),
        formulas.gaffke_upper(CHANGES, (1, 1), RISK, (-1, 1)),
    ),
    "a ratio of miss rates": formulas.mover_ratio(lambda f: [(1, 9, 900), (-f, 4, 200)], 0.5, RISK),
    "a ratio of rates": [p / (1 - p) / 2 for p in formulas.clopper_pearson(16, 36, RISK)],
    "a sequential test of a rate": sequential_rate(),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_case_expects_the_bounds_of_the_second_implementation(case):
    assert case.expected[2:] == pytest.approx(BOUNDS[case.name], abs=1e-9)
