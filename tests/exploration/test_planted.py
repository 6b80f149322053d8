"""Simulated data with one weak pair of conditions, each of which is common."""

import pytest
from explored import PAIR, PLANTED, simulated


@pytest.mark.parametrize("kind", PLANTED)
def test_a_planted_pair_and_nothing_else_is_found_in_most_data_sets(kind):
    assert simulated(PLANTED[kind], 20).count([PAIR]) >= 16
