import numpy as np
import pandas as pd
import pytest
from explored import (
    BRAKES,
    BURSTS,
    MISSES,
    PAIR,
    TRACKS,
    assert_pasting_works,
    at_night_in_rain,
    drives,
    explore,
    file_of,
    found,
    objects,
    tracks,
)
from scipy import stats

import acceptance
from acceptance.counting.survey.features import roundest

DECLARED = MISSES | {"conditions": {"light": "seen", "sky": "seen"}}


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def weak_pair(rng):
    return objects(rng, rate=at_night_in_rain(0.15, 0.005))


def test_a_weak_pair_is_reported_once_with_its_own_counts(weak_pair):
    exploration = explore(weak_pair)
    (spot,), (search,) = exploration.findings, exploration.searches
    rows = weak_pair.query(PAIR)
    assert (spot.condition, spot.events, spot.trials) == (PAIR, rows["miss"].sum(), len(rows))
    assert search.elsewhere.trials == len(weak_pair) - len(rows)


def test_the_bound_shares_the_risk_among_all_slices_of_all_searches(weak_pair):
    file = file_of()
    file["requirements"].append({"id": "R2", "criterion": "missed <= 3%"})
    search = acceptance.explore(file, {"t": weak_pair.drop(columns="range_m")}).searches[0]
    (spot,) = search.findings
    assert search.slices == 3 + 4 + 3 * 4
    risk = 0.05 / 2 / 2 / 12  # two searches; half for single values and half for pairs; twelve pairs
    assert spot.lower == pytest.approx(stats.beta.ppf(risk, spot.events, spot.trials - spot.events + 1))


def test_a_weak_value_is_not_dressed_up_as_a_pair(rng):
    assert found(objects(rng, rate=lambda rows: np.where(rows["sky"] == "fog", 0.1, 0.005))) == [
        "sky == 'fog'"
    ]


@pytest.mark.parametrize("condition", ["range_m >= 80", "range_m < 10", "40 <= range_m < 60"])
def test_a_weak_range_is_found_with_round_ends(rng, condition):
    rows = objects(rng, 20_000, rate=lambda rows: np.where(rows.eval(condition), 0.15, 0.005))
    assert found(rows) == [condition]


def test_a_weak_spot_is_not_hidden_by_a_weaker_one(rng):
    rows = objects(rng, 20_000, lambda r: np.select([r["sky"] == "fog", r.eval(PAIR)], [0.5, 0.07], 0.005))
    assert found(rows) == ["sky == 'fog'", PAIR]


def test_a_spot_that_is_worse_than_the_rest_but_within_the_limit_is_not_reported(weak_pair):
    assert found(weak_pair, criterion="missed <= 20%") == []


def test_a_system_that_fails_evenly_has_no_weak_spot(rng):
    assert found(objects(rng, rate=lambda rows: 0.3)) == []


def test_one_long_track_that_is_missed_throughout_is_no_weak_spot(rng):
    rows = tracks(rng, rate=lambda rows: 0.005)
    lost = pd.DataFrame(
        {"track": -1, "step": range(300), "light": "dusk", "sky": "snow", "range_m": 50, "miss": 1}
    )
    rows = pd.concat([rows, lost])
    assert found(rows, MISSES)
    assert found(rows, TRACKS) == []


def test_what_a_requirement_slices_by_is_no_finding(weak_pair):
    (search,) = explore(weak_pair, DECLARED, per=["light", "sky"]).searches
    assert search.findings == []
    assert [(spot.condition, spot.sliced_by) for spot in search.already_sliced] == [(PAIR, "R1")]


def test_a_pair_of_conditions_that_are_only_sliced_apart_is_a_finding(weak_pair):
    file = file_of(DECLARED, per="light")
    file["requirements"].append({"id": "R2", "criterion": "missed <= 2%", "per": "sky"})
    (search,) = acceptance.explore(file, {"t": weak_pair}).searches
    assert (search.requirements, [spot.condition for spot in search.findings]) == (["R1", "R2"], [PAIR])


@pytest.mark.parametrize(("edge", "new"), [(50, ["range_m >= 90"]), (90, [])])
def test_a_weak_range_inside_a_declared_bin_is_a_finding(rng, edge, new):
    rows = objects(rng, 20_000, lambda rows: np.where(rows["range_m"] >= 90, 0.08, 0.002))
    data = MISSES | {"conditions": {"reach": {"column": "range_m", "edges": [0, edge, 100]}}}
    assert found(rows, data, per="reach") == new


@pytest.mark.parametrize(
    "keys", [{"where": "sky != 'rain'"}, {"except": [{"sky": "rain", "reason": "outside the domain"}]}]
)
def test_rows_that_the_requirement_leaves_out_are_not_searched(weak_pair, keys):
    assert found(weak_pair, DECLARED, **keys) == []


def test_an_observed_requirement_is_searched_with_a_bound(weak_pair):
    (spot,) = explore(weak_pair, criterion="missed <= 0%", method="observed").findings
    assert (spot.condition, spot.method) == (PAIR, "clopper-pearson")


def test_the_order_of_the_rows_changes_nothing(weak_pair):
    assert explore(weak_pair.sort_values(["sky", "range_m"])).findings == explore(weak_pair).findings


DETECTOR = {"correlated_by": "none", "actual": "there", "predicted": "level >= 0.5"}


@pytest.mark.parametrize(
    "criterion",
    ["miss_rate <= 2%", "recall >= 98%", "accuracy >= 98%", "f1 >= 0.99", "p98(abs(1 - level)) <= 0.5"],
)
def test_each_kind_of_proportion_is_searched(weak_pair, criterion):
    rows = weak_pair.assign(there=1, level=1 - weak_pair["miss"])
    assert assert_pasting_works(file_of(DETECTOR, criterion), {"t": rows}).findings[0].condition == PAIR


@pytest.mark.parametrize(
    "keys",
    [{}, {"weigh": "clusters"}, {"collapse": "any"}, {"collapse": "all"}, {"window": "2 of 5"}],
    ids=str,
)
def test_clusters_are_counted_as_the_requirement_counts_them(rng, keys):
    rows = tracks(rng, 3000, at_night_in_rain(0.3, 0.005))
    assert assert_pasting_works(file_of(TRACKS, **keys), {"t": rows}).findings[0].condition == PAIR


def test_a_window_that_reaches_into_a_spot_counts_there(rng):
    rows = tracks(rng, 3000, lambda rows: 0.002)
    rows["miss"] |= (rows["range_m"] < 10) & (rng.random(len(rows)) < 0.6)
    assert assert_pasting_works(file_of(TRACKS, window="2 of 5", where="sky != 'fog'"), {"t": rows}).findings


@pytest.mark.parametrize(("data", "burst"), [(BRAKES, 1), (BURSTS, 3)])
def test_a_rate_is_searched_in_the_criterions_unit(rng, data, burst):
    rows = drives(rng, rate=at_night_in_rain(0.02, 0.001), burst=burst)
    (spot,) = assert_pasting_works(file_of(data, "brakes <= 3 per 1,000 miles"), {"t": rows}).findings
    assert spot.condition == PAIR
    assert spot.exposure == pytest.approx(rows.query(PAIR)["km"].sum() / 1.609344)


def test_a_rate_that_has_to_be_high_is_weak_where_it_is_low(rng):
    rows = drives(rng, rate=at_night_in_rain(0.002, 0.02))
    assert found(rows, BRAKES, "brakes >= 1 per 100 km") == [PAIR]


def test_an_event_log_meets_its_exposure_on_their_conditions(rng):
    rows = drives(rng, rate=at_night_in_rain(0.02, 0.001))
    shared = {"correlated_by": "none", "conditions": {"light": "seen", "sky": "seen"}}
    file = file_of(
        shared | {"exposure_from": "m", "metrics": {"brakes": {"events": "true"}}}, "brakes <= 2 per 1000 km"
    )
    file["data"]["m"] = shared | {
        "exposure": {"km": "km"},
        "conditions": {"light": "seen", "sky": {"column": "w", "values": "seen"}},
    }
    data = {"t": rows.loc[rows.index.repeat(rows["n"])], "m": rows.rename(columns={"sky": "w"})}
    (spot,) = assert_pasting_works(file, data).findings
    assert (spot.condition, spot.events) == (PAIR, rows.query(PAIR)["n"].sum())


def test_a_table_of_counts_is_searched():
    rows = pd.DataFrame({"site": list("abcd"), "k": [0, 0, 90, 0], "m": 1000})
    data = {"correlated_by": "none", "metrics": {"missed": {"events": "k", "trials": "m"}}}
    assert found(rows, data) == ["site == 'c'"]


@pytest.mark.parametrize(
    ("low", "high", "edge"),
    [(37.2, 44.9, 40), (0.0031, 0.0038, 0.0035), (-3, 8, 0), (-44, -37, -40), (7, 7, 7)],
)
def test_an_edge_is_the_roundest_number_in_reach(low, high, edge):
    assert roundest(low, high) == edge


def test_on_kitti_cut_off_pedestrians_are_a_weak_spot(real_data):
    path = real_data / "kitti" / "pedestrians.csv"
    exploration = assert_pasting_works(
        file_of(MISSES | {"path": str(path), "correlated_by": "track"}, "missed <= 10%")
    )
    assert exploration.searches[0].columns == ["sequence", "truncated", "occluded", "distance_m"]
    assert "truncated == 1" in [spot.condition for spot in exploration.findings]


def test_on_kaist_occluded_pedestrians_are_a_weak_spot(real_data):
    data = {"correlated_by": "none", "metrics": {"missed": {"events": "miss_MLPD"}}}
    exploration = assert_pasting_works(file_of(data | {"path": str(real_data / "kaist" / "pedestrians.csv")}))
    assert exploration.searches[0].columns == ["light", "height_px", "occlusion"]
    assert exploration.findings[0].condition == "occlusion == 1"
