"""`weight` and `labels_reveal`, from a table to its bounds."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pools import first_slice, open_doubts, refused, write_file, write_rows
from scipy import stats

import acceptance

WEIGHTED = {"weight": "w", "largest_weight": 5}
RATE = {"exposure": {"km": "km"}}
DETECTOR = {"actual": "label", "predicted": "score >= 0.5", "metrics": None}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def simulated_upper(y, m, count, unseen, exposure=0.0):
    """Gaffke's bound by its definition: a quantile of the ratio under exponential weights."""
    gammas = np.random.default_rng(1).gamma([*count, 1], size=(200_000, len(count) + 1))
    return np.quantile(gammas @ [*y, unseen[0]] / (gammas @ [*m, unseen[1]] + exposure), 0.95)


def test_few_heavy_failures_keep_a_table_from_passing():
    write_rows("w,miss", (4000, "0.1,0"), (990, "4,0"), (10, "4,1"))
    judged = first_slice(write_file({"weight": "w", "largest_weight": 4}))
    assert (judged.verdict, judged.events, judged.trials, judged.clusters) == ("inconclusive", 10, 5000, None)
    assert judged.estimate == pytest.approx(40 / 4400)
    expected = simulated_upper([0, 0, 4], [0.1, 4, 4], [4000, 990, 10], (4, 4))
    assert judged.upper == pytest.approx(expected, rel=0.005)
    assert judged.effective_trials == pytest.approx(1100, rel=0.02)  # 4,400 of weight, in failures of 4


@pytest.mark.parametrize("criterion", ["miss_rate <= 9%", "recall >= 90%", "f1 >= 0.9", "precision >= 90%"])
@pytest.mark.parametrize("settings", [{}, {"method": "observed"}])
def test_equal_weights_are_no_weights(criterion, settings):
    write_rows("w,label,score", (190, "5,1,0.9"), (7, "5,1,0.1"), (4, "5,0,0.9"), (50, "5,0,0.1"))
    plain = first_slice(write_file(DETECTOR, criterion, **settings))
    weighted = first_slice(write_file(DETECTOR | WEIGHTED, criterion, **settings))
    for figure in ("estimate", "lower", "upper", "events", "trials", "share_of_positives"):
        assert getattr(weighted, figure) == pytest.approx(getattr(plain, figure))


@pytest.mark.parametrize("criterion", ["miss_rate <= 9%", "f1 >= 0.9", "precision >= 90%"])
@pytest.mark.parametrize("settings", [{}, {"prevalence": "10%"}])
def test_a_weight_of_three_gives_the_estimate_of_three_rows(criterion, settings):
    criterion = "precision >= 50%" if settings else criterion
    write_rows("w,label,score", (90, "1,1,0.9"), (7, "3,1,0.1"), (4, "2,0,0.9"), (50, "3,0,0.1"))
    weighted = first_slice(write_file(DETECTOR | WEIGHTED, criterion, **settings))
    write_rows("w,label,score", (90, "1,1,0.9"), (21, "1,1,0.1"), (8, "1,0,0.9"), (150, "1,0,0.1"))
    repeated = first_slice(write_file(DETECTOR, criterion, **settings))
    assert weighted.estimate == pytest.approx(repeated.estimate)
    assert weighted.share_of_positives == pytest.approx(repeated.share_of_positives)


def test_each_slice_has_its_own_weighted_share():
    generator = np.random.default_rng(3)
    table = pd.DataFrame(
        {"w": generator.uniform(0, 5, 600), "miss": generator.random(600) < 0.1, "sky": ["sun", "fog"] * 300}
    )
    file = write_file(WEIGHTED | {"conditions": {"sky": ["fog", "sun"]}}, per="sky")
    slices = acceptance.check(file, {"t": table}).requirements[0].slices
    for judged, (_, rows) in zip(slices, table.groupby("sky"), strict=True):
        assert judged.estimate == pytest.approx(np.average(rows.miss, weights=rows.w))


@pytest.mark.parametrize(
    ("counting", "y", "m", "unseen"),
    [
        ({"largest_cluster": 6}, [0, 2], [10, 8], 30),
        ({"weigh": "clusters"}, [0, 0.5], [5, 2], 5),
        ({"weigh": "up to 3"}, [0, 1.5], [10, 6], 15),
        ({"collapse": "any"}, [0, 2], [5, 2], 5),
    ],
)
def test_a_cluster_counts_times_its_weight(counting, y, m, unseen):
    write_rows("id,w,miss", (200, "$N,5,0 $N,5,0"), (9, "$N,2,1 $N,2,0 $N,2,0 $N,2,0"))
    judged = first_slice(write_file(WEIGHTED | {"correlated_by": "id"}, **counting))
    assert (judged.clusters, judged.doubts) == (209, None)
    assert judged.estimate == pytest.approx(9 * y[1] / (200 * m[0] + 9 * m[1]))
    assert judged.upper == pytest.approx(simulated_upper(y, m, [200, 9], (unseen, unseen)), rel=0.01)


def test_light_weights_do_not_hide_a_cluster_that_is_too_long():
    write_rows("id,w,miss", (900, "$N,5,0"), (1, "$N,1,0 $N,1,0 $N,1,0"))
    file = write_file(WEIGHTED | {"correlated_by": "id", "largest_cluster": 2})
    assert open_doubts(file) == ["cluster-size"]


def test_a_rate_weighs_its_events_and_its_exposure():
    write_rows("w,km,miss", (300, "5,10,0"), (2, "5,10,1"), (100, "1,10,0"), (20, "1,10,1"))
    judged = first_slice(write_file(WEIGHTED | RATE, "lost <= 4 per 1,000 km"))
    assert (judged.events, judged.exposure, judged.verdict) == (22, 4220, "pass")
    assert judged.estimate == pytest.approx(30 / 16.3)
    assert judged.upper == pytest.approx(simulated_upper([5, 1], [0, 0], [2, 20], (5, 0), 16.3), rel=0.005)


def test_a_burst_that_only_the_weights_reveal_is_in_doubt():
    write_rows("id,w,km,miss", (900, "$N,5,100,0"), (1, "$N,5,1,3 $N,0.01,1000,0"))
    file = write_file(WEIGHTED | RATE | {"correlated_by": "id", "burst": 2}, "lost <= 2 per 1,000 km")
    assert open_doubts(file) == ["cluster-size"]


def test_a_failure_without_weight_is_in_doubt():
    write_rows("w,miss", (900, "5,0"), (30, "0,1"))
    assert open_doubts(write_file(WEIGHTED)) == ["filter-on-outcome"]


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("6", "above 'largest_weight: 5'"),
        ("inf", "above"),
        ("-1", "negative"),
        ("", "empty"),
        ("x", "cannot be"),
    ],
)
def test_an_impossible_weight_is_refused_with_its_line(cell, said):
    write_rows("w,miss", (40, "1,0"), (1, f"{cell},0"))
    message = refused(write_file(WEIGHTED))
    assert said in message and "line 42" in message


@pytest.mark.parametrize(
    ("data", "requirement", "said"),
    [
        ({"weight": "w"}, {}, "needs 'largest_weight'"),
        ({"largest_weight": 5}, {}, "goes with 'weight'"),
        (WEIGHTED, {"criterion": "p99(km) <= 5"}, "no bound for weighted rows"),
        (WEIGHTED | DETECTOR, {"criterion": "auc >= 0.9"}, "no bound for weighted rows"),
        (WEIGHTED | {"conditions": {"id": [1]}}, {"mix": {"id": {1: "100%"}}}, "Remove 'mix'"),
        (WEIGHTED, {"method": "rule_of_three"}, "counts every trial the same"),
        (WEIGHTED | RATE, {"criterion": "lost >= 1 per km"}, "largest_exposure"),
        (
            WEIGHTED | RATE,
            {"criterion": "lost <= 2 per km", "method": "sequential", "expect": "1 per km"},
            "burst",
        ),
        (WEIGHTED | {"correlated_by": "id", "weigh": "clusters"}, {}, "varies within 3 clusters"),
        (WEIGHTED | {"metrics": {"lost": {"events": "miss", "trials": "km"}}}, {}, "correlated_by: row"),
        ({"labels_reveal": 0}, {}, "above 0"),
        ({"labels_reveal": 0.9}, {"method": "observed"}, "widens a bound"),
        ({"labels_reveal": 0.9, **DETECTOR}, {"criterion": "auc >= 0.9"}, "labels_reveal"),
        ({"labels_reveal": 0.9, **RATE}, {"criterion": "lost >= 1 per km"}, "labels_reveal"),
        ({"labels_reveal": 0.9, "correlated_by": "id"}, {"collapse": "all"}, "labels_reveal"),
        ({"labels_reveal": 0.9}, {"method": "sequential", "expect": "0.95%"}, "times 'labels_reveal'"),
    ],
)
def test_what_has_no_sound_bound_is_refused_with_the_reason(data, requirement, said):
    write_rows("id,w,km,miss", (3, "$N,1,2,0 $N,2,2,0"))
    assert said in refused(write_file(data, **requirement))


@pytest.mark.parametrize("keys", [WEIGHTED, {"labels_reveal": 0.9}])
def test_groups_of_such_rows_cannot_drop_the_key(keys):
    groups = {
        "g": {"from": "t", "group_by": "id", "correlated_by": "none", "metrics": {"bad": {"events": "miss"}}}
    }
    assert next(iter(keys)) in refused(write_file(keys, "bad <= 1%", groups))


def test_weights_on_either_table_of_an_event_log_are_refused():
    for log, drives in ((WEIGHTED, {}), ({}, WEIGHTED)):
        more = {"drives": {"path": "d.csv", **RATE, **drives}}
        assert "exposure_from" in refused(
            write_file(log | {"exposure_from": "drives"}, "lost <= 1 per km", more)
        )


def test_no_other_command_or_figure_ignores_the_weights():
    write_rows("w,label,score", (90, "1,1,0.9"), (7, "3,1,0.1"), (50, "3,0,0.1"))
    file = write_file(DETECTOR | WEIGHTED, "miss_rate <= 9%")
    assert "'weight'" in refused(file, call=acceptance.threshold)
    assert "'weight'" in refused(file, call=acceptance.curves)
    assert "'weight'" in acceptance.explore(file).skipped[0].reason
    result = acceptance.check(file, curves=True)
    assert (result.data[0].matrix, result.data[0].curves, result.data[0].no_curves) == (None, None, "weights")
    assert "weight w, which is at most 5" in result.requirements[0].claim
    result.to_json("result.json")
    assert acceptance.verify(Path("result.json"))


@pytest.mark.parametrize("criterion", ["miss_rate <= 1%", "recall >= 99%", "p99(score) <= 0.95"])
def test_299_clean_trials_no_longer_pass_where_labels_miss_failures(criterion):
    write_rows("label,score", (299, "1,0.9"))
    judged = first_slice(write_file(DETECTOR | {"labels_reveal": "90%"}, criterion))
    upper = 1 - judged.lower if "recall" in criterion else (judged.share_beyond or judged).upper
    assert (judged.verdict, upper) == ("inconclusive", pytest.approx((1 - 0.05 ** (1 / 299)) / 0.9))


def test_poor_labels_widen_a_rate_upwards_only():
    write_rows("km,miss", (84, "100,0"), (16, "100,1"))
    judged = first_slice(write_file(RATE | {"labels_reveal": "80%"}, "lost <= 3 per 1,000 km"))
    assert judged.upper == pytest.approx(stats.gamma.ppf(0.95, 17) / 10 / 0.8)
    assert judged.lower == pytest.approx(stats.gamma.ppf(0.05, 16) / 10)


@pytest.mark.parametrize("clusters", [{}, {"correlated_by": "id", "weigh": "clusters"}])
@pytest.mark.parametrize(("trials", "verdict"), [(743, "inconclusive"), (744, "pass")])
def test_a_sequential_test_runs_at_the_limit_times_what_the_labels_show(clusters, trials, verdict):
    assert np.ceil(np.log(20) / np.log(0.995 / 0.991)) == 744
    write_rows("id,miss", (trials, "$N,0"))
    file = write_file({"labels_reveal": "90%", **clusters}, method="sequential", expect="0.5%")
    assert first_slice(file).verdict == verdict


def test_a_window_has_the_weight_of_its_cluster():
    write_rows("id,frame,w,miss", (200, "$N,1,5,0 $N,2,5,0 $N,3,5,0"), (9, "$N,1,2,1 $N,2,2,1 $N,3,2,0"))
    data = WEIGHTED | {"correlated_by": "id", "order": "frame", "largest_cluster": 2}
    assert first_slice(write_file(data, window="2 of 2")).estimate == pytest.approx(18 / (2000 + 36))


def against_baseline(data, baseline=None):
    old = {"path": "t.csv", "correlated_by": "none", "metrics": {"lost": {"events": "old"}}} | data
    return write_file(data, "lost <= baseline + 1%", {"old": old | (baseline or {})}, baseline="old")


@pytest.mark.parametrize("clusters", [{}, {"correlated_by": "id", "largest_cluster": 1}])
def test_a_pair_counts_times_its_weight(clusters):
    write_rows("id,w,miss,old", (900, "$N,5,0,0"), (3, "$N,5,1,0"), (20, "$N,1,0,1"), (10, "$N,1,1,1"))
    judged = first_slice(against_baseline(WEIGHTED | {"key": "id"} | clusters))
    assert (judged.verdict, judged.comparison.newly_failed) == ("pass", 3)
    assert (judged.estimate, judged.comparison.baseline.estimate) == pytest.approx((-5 / 4545, 30 / 4545))
    expected = simulated_upper([0, 5, -1, 0], [5, 5, 1, 1], [900, 3, 20, 10], (5, 5))
    assert judged.upper == pytest.approx(expected, rel=0.02)


def test_unpaired_releases_each_take_their_own_weights():
    write_rows("id,w,miss,old", (900, "$N,5,0,0"), (3, "$N,5,1,0"), (20, "$N,1,0,1"))
    judged = first_slice(against_baseline(WEIGHTED))
    assert (judged.estimate, judged.method) == (pytest.approx(-5 / 4535), "gaffke-unpaired")


def test_pairs_need_one_weight_each():
    write_rows("id,w,miss,old", (50, "$N,5,0,0"), (3, "$N,1,1,0"))
    assert "weight of 3 pairs" in refused(against_baseline(WEIGHTED | {"key": "id"}, {"weight": "5"}))
    assert "the release's weights" in refused(against_baseline({"key": "id"}, WEIGHTED))
    tracks = WEIGHTED | {"key": "id", "correlated_by": "id", "weigh": "clusters"}
    assert "row by row" in refused(against_baseline(tracks))


def test_two_weighted_counts_still_need_a_limit_on_their_clusters():
    write_rows("id,w,miss,old,label,score", (900, "$N,5,0,0,1,0.9"), (900, "$N,5,0,1,0,0.1"))
    tracks = WEIGHTED | {"correlated_by": "id"}
    assert open_doubts(write_file(tracks | DETECTOR, "precision >= 50%", prevalence="10%")) == [
        "cluster-size"
    ]
    assert open_doubts(against_baseline(tracks | {"key": "id"})) == ["cluster-size"]
