"""Grades stand in for many distinct values."""

import numpy as np
import pytest

from acceptance.stats.gaffke import Gaffke
from acceptance.stats.units import Units
from acceptance.stats.values import Grades

SHAPES = {
    "even": lambda generator, n: generator.random(n),
    "skewed": lambda generator, n: generator.beta(0.2, 20, n),
    "narrow": lambda generator, n: generator.normal(0.9, 1e-4, n),
    "with outliers": lambda generator, n: np.append(generator.beta(2, 200, n), [0.7, 0.701, 0.702]),
}


def _graded(values):
    ones = np.ones(values.size)
    return (
        Grades(1, np.zeros(values.size, dtype=np.intp), ones, ones, values, values, values).merged().spread()
    )


@pytest.mark.parametrize("size", [30, 2000])
@pytest.mark.parametrize("shape", SHAPES)
def test_grades_widen_the_bounds_by_less_than_a_thousandth(shape, size):
    values = SHAPES[shape](np.random.default_rng(size), size)
    exact, graded = (Gaffke(0.05).share(u, np.ones(1)) for u in (Units.of(values, 1, 1), _graded(values)))
    assert exact.upper * (1 - 1e-7) <= graded.upper <= exact.upper * 1.001
    assert exact.lower * 0.999 <= graded.lower <= exact.lower * (1 + 1e-7)


def test_a_million_values_make_few_units_with_the_same_mean():
    values = np.random.default_rng(3).random(1_000_000)
    units = _graded(values)
    assert units.y.size < 200
    assert units.total(units.y) == pytest.approx(values.sum(), rel=1e-12)
