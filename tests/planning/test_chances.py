"""A campaign's stated chance against simulated campaigns, each judged by the evaluator's rule."""

import numpy as np
import pandas as pd
import pytest
from plan_simulations import LENGTHS, MISSES, TRACKS, sizes_of, stated_and_simulated, tracks

from acceptance.stats.tallies import (
    Classes,
    ClusteredEvents,
    ClusteredTrials,
    Counts,
    Pairs,
    Ranks,
    Releases,
    Strata,
)
from acceptance.stats.units import Units


def test_independent_slices_pass_together_as_often_as_stated():
    def draw(rng, tests, n):
        return Counts.of(rng.binomial(n, 0.005, tests), n)

    stated, found = stated_and_simulated({"criterion": "miss_rate <= 1%", "expect": "0.5%"}, draw, slices=12)
    assert found == pytest.approx(stated, abs=0.03)


@pytest.mark.parametrize("misses", MISSES)
@pytest.mark.parametrize("lengths", LENGTHS)
def test_tracks_like_the_pilots_pass_as_often_as_stated(lengths, misses):
    settings = {"pilot": 200_000, "slices": 1, "runs": 600} | sizes_of(lengths)
    stated, found = stated_and_simulated(TRACKS, tracks(lengths, misses), **settings)
    assert found == pytest.approx(stated, abs=0.05)


@pytest.mark.parametrize("lengths", LENGTHS)
def test_tracks_that_fail_throughout_pass_as_stated_from_their_typical_and_largest_size(lengths):
    stated, found = stated_and_simulated(TRACKS, tracks(lengths, "whole"), runs=500, **sizes_of(lengths))
    assert found == pytest.approx(stated, abs=0.05)


def test_tracks_that_count_up_to_a_cap_pass_as_stated_from_their_typical_size():
    def draw(rng, tests, n):
        return ClusteredTrials.of(tracks("geometric", "whole")(rng, tests, n).units, cap=30)

    stated, found = stated_and_simulated(
        TRACKS | {"weigh": "up to 30"}, draw, runs=600, **sizes_of("geometric")
    )
    assert found == pytest.approx(stated, abs=0.05)


@pytest.mark.parametrize(("misses", "pilot"), [("whole", None), ("correlated", 50_000)])
def test_tracks_as_long_as_kittis_pass_as_often_as_stated(real_data, misses, pilot):
    lengths = pd.read_csv(real_data / "kitti" / "pedestrians.csv").groupby("track").size().to_numpy()
    settings = {"pilot": pilot, "runs": 600} | sizes_of(lengths)
    stated, found = stated_and_simulated(TRACKS, tracks(lengths, misses), **settings)
    assert found == pytest.approx(stated, abs=0.05)


def test_tracks_that_weigh_the_same_pass_as_stated_whatever_their_lengths():
    draw = tracks("geometric", "correlated", weighed=True)
    stated, found = stated_and_simulated(
        TRACKS | {"weigh": "clusters"}, draw, pilot=30_000, correlated_by="id"
    )
    assert found == pytest.approx(stated, abs=0.05)


def test_a_plan_from_a_small_pilot_allows_for_the_longest_track_that_is_stated():
    draw = tracks("geometric", "correlated")
    settings = {"pilot": 200, "slices": 1, "runs": 20, "correlated_by": "id", "largest_cluster": 250}
    stated, found = np.mean(
        [stated_and_simulated(TRACKS, draw, seed=seed, **settings) for seed in range(40)], axis=0
    )
    assert found == pytest.approx(stated, abs=0.1)


@pytest.mark.parametrize("key", [{"key": "id"}, {}])
def test_comparisons_on_tracks_pass_as_often_as_stated(key):
    new, old, shares = [0, 2, 0, 5, 20], [0, 0, 2, 5, 20], [0.9, 0.03, 0.03, 0.035, 0.005]

    def draw(rng, tests, n):
        ours, theirs = rng.multinomial(n, shares, (2, tests))
        if key:
            return Pairs.of_clusters(Units.of(new, 20, ours), Units.of(old, 20, ours))
        return Releases(
            ClusteredTrials.of(Units.of(new, 20, ours)), ClusteredTrials.of(Units.of(old, 20, theirs))
        )

    requirement = {"criterion": "miss_rate <= baseline + 0.5%", "baseline": "old", "largest_cluster": 20}
    stated, found = stated_and_simulated(requirement, draw, pilot=10**6, correlated_by="id", **key)
    assert found == pytest.approx(stated, abs=0.05)


@pytest.mark.parametrize(("sizes", "pilot"), [([3], None), ([1, 2, 3], 3000)])
def test_bursts_pass_as_often_as_stated(sizes, pilot):
    def draw(rng, tests, km):
        drives = int(km * 4)
        y = rng.choice(sizes, (tests, drives)) * (rng.random((tests, drives)) < 0.1 / np.mean(sizes))
        counts = (y[:, :, None] == np.arange(4)).sum(1)
        return ClusteredEvents.of(Units.of(np.arange(4), km / drives, counts))

    rate = {"criterion": "misses <= 1 per km", "expect": "0.4 per km"}
    stated, found = stated_and_simulated(rate, draw, pilot=pilot, correlated_by="id", burst=3)
    assert found == pytest.approx(stated, abs=0.07)


@pytest.mark.parametrize(
    ("limit", "expect"), [("miss_rate <= baseline + 1%", None), ("recall >= baseline - 1%", "0.5%")]
)
def test_a_comparison_planned_from_its_disagreements_alone_passes_as_often_as_stated(limit, expect):
    def draw(rng, tests, n):
        shares = [0.0075, 0.0125, 0.05, 0.93] if expect else [0.01, 0.01, 0.05, 0.93]
        new, old, both, _ = rng.multinomial(n, shares, tests).T * 1.0
        return Pairs.of(new, old, both, new * 0 + n, events_fail="<" in limit)

    requirement = {"criterion": limit, "baseline": "old", "disagreements": "2%", "expect": expect}
    stated, found = stated_and_simulated(requirement, draw, key="id")
    assert found == pytest.approx(stated, abs=0.04)


def test_a_mix_passes_as_often_as_stated():
    def draw(rng, tests, n):
        sizes = np.ceil(n * np.array([0.7, 0.3]))
        y = rng.binomial(sizes.astype(int), [0.002, 0.012], (tests, 2))
        return Strata.of(Counts.of(y.sum(1), sizes.sum()), [0.7, 0.3], y, sizes)

    mixed = {"criterion": "miss_rate <= 1%", "expect": "0.5%", "mix": {"light": {"day": 0.7, "night": 0.3}}}
    stated, found = stated_and_simulated(mixed, draw)
    assert found == pytest.approx(stated, abs=0.06)


@pytest.mark.parametrize("key", [{"key": "id"}, {}])
@pytest.mark.parametrize("limit", ["baseline + 1%", "1.5 * baseline"])
def test_comparisons_pass_as_often_as_stated(limit, key):
    def draw(rng, tests, n):
        shares = [0.005, 0.006, 0.015, 0.974]
        new, old, both, _ = rng.multinomial(n, shares, tests).T * 1.0
        if key:
            return Pairs.of(new, old, both, new * 0 + n)
        return Releases(Counts.of(new + both, n), Counts.of(rng.binomial(n, 0.021, tests), n))

    requirement = {"criterion": f"miss_rate <= {limit}", "baseline": "old"}
    stated, found = stated_and_simulated(requirement, draw, pilot=10**7, **key)
    assert found == pytest.approx(stated, abs=0.04)


def test_precision_at_a_prevalence_passes_as_often_as_stated():
    def draw(rng, tests, n):
        hits, alarms = rng.binomial(n // 2, 0.9, tests), rng.binomial(n // 2, 0.005, tests)
        return Classes(Counts.of(hits, n // 2), Counts.of(alarms, n // 2))

    stated, found = stated_and_simulated(
        {"criterion": "precision >= 50%", "prevalence": "1%"}, draw, pilot=10**7
    )
    assert found == pytest.approx(stated, abs=0.04)


def test_auc_passes_at_least_as_often_as_stated():
    def draw(rng, tests, n):
        ranks = np.argsort(np.argsort(np.hstack(rng.normal([[[2.326]], [[0]]], size=(2, tests, n)))))  # 0.95
        size = np.full(tests, float(n))
        return Ranks(ranks[:, :n].sum(1) - n * (n - 1) / 2, size**2, None, size, size, size * 0)

    stated, found = stated_and_simulated({"criterion": "auc >= 0.9", "expect": 0.95}, draw)
    assert found >= stated
