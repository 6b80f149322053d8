"""Simulated tracks without a weak spot."""

import pytest
from explored import UNIFORM, simulated

RUNS = 40


@pytest.mark.parametrize("kind", list(UNIFORM)[4:])
def test_at_most_one_in_twenty_uniform_data_sets_gives_a_finding(kind):
    assert sum(map(bool, simulated(UNIFORM[kind], RUNS))) <= 0.05 * RUNS
