import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from command_line import run
from detectors import DETECTOR, SKY, file_of, frames
from sklearn import metrics

import acceptance
from acceptance.checking import recorded_curves as recorded
from acceptance.counting import rank_sums

MISSES = {"criterion": "miss_rate <= 5%", "per": "sky"}


def assert_equal_to_scikit_learn(points, curve, label, score):
    fpr, tpr, thresholds = metrics.roc_curve(label, score, drop_intermediate=False)
    precision, recall, _ = metrics.precision_recall_curve(label, score)
    assert np.array_equal(points.threshold.abs(), np.abs(thresholds[1:]))
    assert np.allclose(points.false_positive_rate, fpr[1:], rtol=1e-14, atol=0)
    assert np.allclose(points.recall, tpr[1:], rtol=1e-14, atol=0)
    assert np.allclose(points[["precision", "recall"]].T, [precision[-2::-1], recall[-2::-1]], rtol=1e-14)
    assert curve.auc == pytest.approx(metrics.roc_auc_score(label, score), rel=1e-13)
    assert curve.average_precision == pytest.approx(metrics.average_precision_score(label, score), rel=1e-13)


@pytest.mark.parametrize("digits", [None, 1, 0, -1])
@pytest.mark.parametrize("kind", ["float64", "float32"])
def test_curves_equal_scikit_learns_overall_and_by_slice(digits, kind):
    table = frames(gap=1.5, digits=digits).astype({"score": kind})
    found = acceptance.curves(file_of(MISSES, **SKY), {"t": table}, per="sky")
    assert_equal_to_scikit_learn(found.to_frame(overall=True), found, table.label, table.score)
    for curve, (sky, rows) in zip(found.slices, table.groupby("sky"), strict=True):
        assert curve.slice == {"sky": sky}
        assert_equal_to_scikit_learn(found.to_frame().query("sky == @sky"), curve, rows.label, rows.score)


def test_a_low_score_detects_where_predicted_says_so():
    table = frames(gap=-1.5, digits=1)
    found = acceptance.curves(file_of("miss_rate <= 5%", predicted="score < -2"), {"t": table})
    assert_equal_to_scikit_learn(found.to_frame(), found, table.label, -table.score)
    assert found.overall.tp == ((table.label == 1) & (table.score < -2)).sum()


@pytest.mark.parametrize("predicted", ["score > -inf", "score < inf", "frame != 2 and score >= -inf"])
def test_an_infinite_threshold_has_its_operating_point(predicted):
    result = acceptance.check(file_of("miss_rate <= 5%", predicted=predicted), {"t": frames(tracks=20)})
    (data,) = result.data
    assert (data.curves.overall.tp, data.curves.overall.fp) == (data.matrix.tp, data.matrix.fp)
    assert "inf</code>" in result.to_html() and json.loads(result.to_json())["data"][0]["curves"]


@pytest.mark.parametrize("in_engine", [False, True])
def test_auc_and_delongs_variance_equal_the_count_of_all_pairs(monkeypatch, in_engine):
    monkeypatch.setattr(rank_sums, "fits_memory", lambda table: not in_engine)
    table = frames(tracks=80, gap=1.2, digits=0)
    table.loc[::17, "score"] = -np.inf
    file = file_of({"criterion": "auc >= 0.6", "per": "sky", "sides": 2}, **SKY)
    slices = acceptance.check(file, {"t": table}).requirements[0].slices
    for found, (_, rows) in zip(slices, table.groupby("sky"), strict=True):
        high, low = (rows.score[rows.label == n].to_numpy() for n in (1, 0))
        won = (high[:, None] > low) + (high[:, None] == low) / 2
        variance = won.mean(axis=1).var(ddof=1) / high.size + won.mean(axis=0).var(ddof=1) / low.size
        assert found.estimate == pytest.approx(won.mean(), rel=1e-13)
        assert found.delong == pytest.approx(
            won.mean() + np.array([-1, 1]) * 1.959963984540054 * variance**0.5
        )


@pytest.mark.parametrize(
    ("where", "expected"),
    [  # from the tests of the R package pROC
        (None, (0.501244999271703, 0.611957994579946, 0.722670989888189)),
        ("gender == 'Female'", (0.5261398281, 0.6671428571, 0.8081458862)),
    ],
)
def test_delongs_interval_equals_procs_on_asah(real_data, where, expected):
    requirement = {"criterion": "auc >= 0.55", "sides": 2, **({"where": where} if where else {})}
    file = file_of(requirement, actual="outcome == 'Poor'", predicted="ndka >= 10")
    (found,) = acceptance.check(file, {"t": real_data / "asah" / "aSAH.csv"}).requirements[0].slices
    assert (found.delong[0], found.estimate, found.delong[1]) == pytest.approx(
        expected, abs=1e-10 if where else 1e-12
    )


def test_the_recorded_points_are_exact_and_few():
    table = frames(tracks=8000, gap=2)
    curves = acceptance.check(file_of(MISSES, **SKY), {"t": table}).data[0].curves
    assert 60 < len(curves.overall.points) <= 120
    for curve in (curves.overall, *curves.groups[0].slices):
        rows = table[table.sky == curve.slice["sky"]] if curve.slice else table
        assert curve.auc == pytest.approx(metrics.roc_auc_score(rows.label, rows.score))
        for score, tp, fp in [(1, curve.tp, curve.fp), *curve.points]:
            detected = rows.label[rows.score >= score]
            assert (tp, fp) == (detected.sum(), (1 - detected).sum())


def test_the_report_does_not_grow_with_the_rows():
    small, large = (
        len(acceptance.check(file_of(MISSES, **SKY), {"t": frames(tracks, gap=2)}).to_html())
        for tracks in (2000, 40_000)
    )
    assert large < 1.05 * small


def test_the_allowed_region_comes_from_the_limits_on_rows():
    file = file_of(
        "recall >= 93%",
        "specificity >= 99%",
        "precision >= 80%",
        "false_alarms <= 2 per 100 km",
        "false_alarms <= 1 per mi",
        {"criterion": "miss_rate <= 1%", "collapse": "all"},
        {"criterion": "miss_rate <= 2%", "where": "frame < 3"},
        correlated_by="track",
        burst=5,
        exposure={"km": "km"},
    )
    result = acceptance.check(file, {"t": frames()})
    curves = result.data[0].curves
    assert [(each.metric, each.limit) for each in curves.allowed] == [
        ("miss_rate", 0.07),
        ("false_positive_rate", 0.01),
        ("precision", 0.8),
        ("false_alarms", 2),
        ("false_alarms", pytest.approx(100 / 1.609344)),
    ]
    assert [each.requirement for each in curves.groups[0].allowed] == ["R7"]
    assert curves.overall.exposure == frames().km.sum()
    for words in (
        "ROC curve",
        "Precision and recall",
        "against false alarms per 100 km",
        "allowed by R1, R2",
    ):
        assert words in result.to_html()


def test_a_rate_takes_each_slices_exposure_from_the_other_data_set():
    drives = {"drives": {"correlated_by": "none", "exposure": {"h": "hours"}, **SKY}}
    file = file_of(
        {"criterion": "false_alarms <= 1 per h", "per": "sky"}, more=drives, exposure_from="drives", **SKY
    )
    data = {"t": frames(), "drives": pd.DataFrame({"sky": ["clear", "fog", "fog"], "hours": [10, 1, 2]})}
    found = acceptance.curves(file, data, per="sky")
    assert [each.exposure for each in (found.overall, *found.slices)] == [13, 10, 3]
    fog = found.to_frame().query("sky == 'fog'")
    assert np.allclose(fog.false_alarm_rate, fog.false_alarms / 3)


def test_boxes_give_misses_against_false_alarms_per_image_and_no_auc(tmp_path):
    truth = {
        "images": [{"id": n} for n in range(4)],
        "categories": [{"id": 1, "name": "person"}],
        "annotations": [{"id": n, "image_id": n, "category_id": 1, "bbox": [0, 0, 10, 20]} for n in range(3)],
    }
    boxes = [(0, 0.9), (3, 0.7), (1, 0.4)]
    found = [{"image_id": n, "category_id": 1, "bbox": [0, 0, 10, 20], "score": s} for n, s in boxes]
    paths = {"truth": tmp_path / "gt.json", "detections": tmp_path / "det.json"}
    for path, content in zip(paths.values(), (truth, found), strict=True):
        path.write_text(json.dumps(content))
    data = {"boxes": {"format": "coco", **{k: str(v) for k, v in paths.items()}}, "predicted": "score >= 0.5"}
    file = {**file_of("miss_rate <= 5%"), "data": {"t": data | {"correlated_by": "none"}}}
    curves = acceptance.curves(file)
    columns = ["threshold", "misses", "false_alarm_rate"]
    assert curves.to_frame()[columns].to_numpy().tolist() == [[0.9, 2, 0], [0.7, 2, 0.25], [0.4, 1, 0.25]]
    assert (curves.auc, curves.average_precision) == (None, pytest.approx((1 + 2 / 3) / 3))
    report = acceptance.check(file).to_html()
    assert "Miss rate against false alarms per image" in report and "ROC curve" not in report


def test_rows_without_a_score_give_no_curve_that_would_flatter():
    table = frames()
    table.loc[0, "score"] = None  # a negative, which no miss rate depends on
    result = acceptance.check(file_of("miss_rate <= 5%"), {"t": table})
    assert (result.verdict, result.data[0].curves, result.data[0].no_curves) == ("pass", None, "unknown rows")
    with pytest.raises(acceptance.InputError, match=r"'score' is empty or NaN in row 1"):
        acceptance.curves(file_of("miss_rate <= 5%"), {"t": table})


def test_a_row_whose_condition_cannot_be_read_is_in_no_slices_curve():
    table = frames(tracks=40).astype({"km": str})
    table.loc[table.label == 0, "km"] = "far"
    conditions = {"sky": ["clear", "fog"], "km": {"edges": [0, 1, 2]}}
    file = file_of({"criterion": "miss_rate <= 5%", "per": ["sky", "km"]}, conditions=conditions)
    result = acceptance.check(file, {"t": table})
    assert [(s.negatives, s.auc) for s in result.data[0].curves.groups[0].slices] == [(0, None)] * 4
    assert "n/a" in result.to_html()


def test_a_large_table_gets_curves_only_when_asked_or_with_an_auc_criterion(monkeypatch):
    monkeypatch.setattr(recorded, "FEW_ROWS", 100)
    plain, with_auc, data = file_of(MISSES, **SKY), file_of(MISSES, "auc >= 0.8", **SKY), {"t": frames()}
    assert "<code>--curves</code>" in acceptance.check(plain, data).to_html()
    assert acceptance.check(plain, data, curves=True).data[0].curves.groups
    assert acceptance.check(with_auc, data).data[0].curves.left_out == ["R1"]
    assert acceptance.check(with_auc, data, curves=False).data[0].curves is None


@pytest.mark.parametrize("option", ["--curves", "--no-curves"])
def test_verify_recomputes_the_curves_that_a_result_has(tmp_path, monkeypatch, option):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(recorded, "FEW_ROWS", 100 if option == "--curves" else 10**6)
    frames().to_csv("t.csv")
    Path("f.yaml").write_text(json.dumps(file_of(MISSES, path="t.csv", **SKY)))
    run("check", "f.yaml", option, "--json", "r.json")
    assert run("verify", "r.json").exit_code == 0
    stored = json.loads(Path("r.json").read_text())
    assert ("curves" in stored["data"][0]) == (option == "--curves")
    if option == "--curves":
        stored["data"][0]["curves"]["overall"]["auc"] = 1.0
        Path("r.json").write_text(json.dumps(stored))
        assert "curves.overall.auc" in run("verify", "r.json").output


def test_equal_scores_tie_across_files_that_store_them_in_different_widths(tmp_path):
    for label, kind in ((1, "float32"), (0, "float64")):
        pd.DataFrame({"label": [label], "score": np.array([0.7], kind)}).to_parquet(
            tmp_path / f"{kind}.parquet"
        )
    assert acceptance.check(file_of("auc >= 0.8"), {"t": tmp_path}).requirements[0].slices[0].estimate == 0.5


def test_a_slices_name_stays_text_in_the_charts():
    table = frames(tracks=40).replace({"fog": "<script>x</script>"})
    found = acceptance.curves(file_of(MISSES, conditions={"sky": "seen"}), {"t": table}, per="sky")
    assert "&lt;script&gt;x" in found.to_html() and "<script>" not in found.to_html() + found._repr_html_()


@pytest.mark.parametrize(
    ("file", "settings", "message"),
    [
        (file_of("miss_rate <= 5%", predicted="frame == 1"), {}, "compares a score with a number"),
        (file_of("miss_rate <= 5%"), {"per": "sky"}, "'sky' is a column, not a condition"),
        (file_of("miss_rate <= 5%"), {"data_set": "tt"}, "Did you mean 't'"),
        (file_of({"criterion": "recall >= 9%", "data": "t"}, more={"u": DETECTOR}), {}, "Say which"),
    ],
)
def test_a_curve_that_cannot_be_drawn_is_refused_with_the_reason(file, settings, message):
    with pytest.raises(acceptance.InputError, match=message):
        acceptance.curves(file, {"t": frames(tracks=8)}, **settings)
