"""The window, against `check` with each threshold written into the file."""

import copy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from detectors import DETECTOR, SKY, file_of, frames
from scipy import stats

import acceptance
from acceptance.counting import threshold_sweep

TEXTBOOK = Path(__file__).parents[2] / "requirements" / "textbook-detector.yaml"
PLAIN = {"exposure": {"km": "km"}, **SKY}
TRACKS = PLAIN | {"correlated_by": "track", "order": "frame", "burst": 5, "largest_cluster": 5}
MIX = {"sky": {"clear": "80%", "fog": "20%"}}
KEYED = {"key": ["track", "frame"], **SKY}
DRIVES = {"drives": {"correlated_by": "none", "exposure": {"km": "km"}, **SKY}}
MISSES, ALARMS = {"criterion": "miss_rate <= 9%", "per": "sky"}, {"criterion": "fpr <= 12%", "per": "sky"}
RATE = {"criterion": "false_alarms <= 5 per 100 km", "per": "sky"}
AGAINST = {"criterion": "miss_rate <= baseline + 4%", "baseline": "old", "data": "t", "per": "sky"}
KINDS = {
    "independent rows": file_of(MISSES, ALARMS, **PLAIN),
    "tracks": file_of(MISSES, ALARMS, "recall >= 93%", **TRACKS),
    "rates": file_of({"criterion": "misses <= 3 per 100 km", "per": "sky"}, RATE, **PLAIN),
    "bursts": file_of(MISSES, RATE, **TRACKS),
    "exposure_from": file_of(MISSES, RATE, more=DRIVES, exposure_from="drives", **SKY),
    "collapse": file_of(MISSES | {"collapse": "any"}, ALARMS | {"collapse": "all"}, **TRACKS),
    "weigh": file_of(MISSES | {"weigh": "clusters"}, ALARMS | {"weigh": "clusters"}, **TRACKS),
    "windows": file_of(MISSES | {"window": "2 of 3"}, ALARMS | {"window": "1 of 2"}, **TRACKS),
    "mix": file_of(
        {"criterion": "recall >= 92%", "mix": MIX}, {"criterion": "fpr <= 9%", "mix": MIX}, **TRACKS
    ),
    "sequential": file_of(MISSES | {"method": "sequential", "expect": "4%"}, ALARMS, **PLAIN),
    "where and except": file_of(
        MISSES | {"where": "frame < 4"},
        ALARMS | {"except": {"sky": "fog", "reason": "r"}},
        where="km > 0.3",
        **SKY,
    ),
    "simultaneous": file_of(MISSES | {"simultaneous": True}, ALARMS | {"sides": 2}, **PLAIN),
    "baseline": file_of(AGAINST, ALARMS | {"data": "t"}, more={"old": DETECTOR | SKY}, **SKY),
    "paired baseline": file_of(AGAINST, ALARMS | {"data": "t"}, more={"old": DETECTOR | KEYED}, **KEYED),
    "another test in predicted": file_of(MISSES, ALARMS, predicted="track != 7 and score >= 1", **SKY),
}


def data_for(file, table):
    others = {"drives": table[["sky", "km"]], "old": frames(seed=2)}
    return {name: others.get(name, table) for name in file["data"]}


def checked(file, data, found, threshold):
    """Each requirement by `check`, at the confidence that the search gave it."""
    file = copy.deepcopy(file)
    *rest, _ = file["data"]["t"]["predicted"].split(" ")
    file["data"]["t"]["predicted"] = " ".join([*rest, repr(float(threshold))])
    for requirement, evidence in zip(file["requirements"], found.evidence, strict=True):
        requirement["confidence"] = evidence.confidence
    return acceptance.check(file, data, curves=False)


def assert_is_what_check_says(file, table, step=0.01):
    """The scores are whole multiples of `step`."""
    data = data_for(file, table)
    found = acceptance.threshold(file, data)
    there = checked(file, data, found, found.recommended)
    assert there.verdict == "pass"
    assert [r.slices for r in there.requirements] == [r.slices for r in found.evidence]
    for end, outwards in ((found.window.low, -1), (found.window.high, 1)):
        assert checked(file, data, found, end.threshold).verdict == "pass"
        beyond = checked(file, data, found, round(end.threshold + outwards * step * 1.001, 6))
        if beyond.verdict == "pass":  # an end is rounded inwards, up to the next score
            beyond = checked(file, data, found, round(end.threshold + outwards * 4 * step, 6))
        stopped = [(r.id, s.slice) for r in beyond.requirements for s in r.slices if s.verdict != "pass"]
        assert (end.closed_by.requirement, end.closed_by.slice) in stopped
    return found


@pytest.mark.parametrize("kind", KINDS)
def test_the_window_ends_where_check_stops_passing(kind, monkeypatch):
    monkeypatch.setattr(threshold_sweep, "_QUICK", 20)  # so that it takes the shortcuts of a large table
    monkeypatch.setattr(threshold_sweep, "_CELL", 0)
    monkeypatch.setattr(threshold_sweep, "_FEW_CELLS", 4 if kind in ("independent rows", "rates") else 50)
    assert_is_what_check_says(KINDS[kind], frames(digits=1), step=0.1)


@pytest.mark.parametrize("operator", [">=", ">", "<=", "<"])
@pytest.mark.parametrize("kind", ["float64", "float32"])
def test_every_way_of_comparing_keeps_ties_on_the_right_side(operator, kind):
    table = frames(digits=1)
    table["score"] = (table.score * (1 if ">" in operator else -1)).astype(kind)
    assert_is_what_check_says(
        file_of(MISSES, ALARMS, predicted=f"score {operator} 0.3", **SKY), table, step=0.1
    )


def test_the_textbook_window_follows_from_binomial_tails():
    found = acceptance.threshold(TEXTBOOK, at=[0.5, 1, 1.5, 2, 2.5])
    counts = found.to_frame().set_index("threshold").loc[[0.5, 1, 1.5, 2, 2.5]]
    assert counts.misses.tolist() == [7, 16, 31, 50, 69]
    assert counts.false_alarms.tolist() == [278, 143, 60, 20, 6]
    misses, alarms = (int(stats.binom.ppf(0.025, n, p)) - 1 for n, p in ((100, 0.3), (900, 0.25)))
    ends = found.to_frame().set_index("threshold")
    assert ends.misses[found.window.high.threshold] == misses
    assert ends.false_alarms[found.window.low.threshold] == alarms
    assert found.window.high.threshold == pytest.approx(2 + stats.norm.ppf((misses + 0.5) / 100), abs=0.005)
    assert (found.recommended, found.current_in_window, list(found.not_searched)) == (1, True, ["RANK"])


@pytest.mark.parametrize(
    "requirement",
    [
        {"criterion": "precision >= 90%", "per": "sky"},
        {"criterion": "f1 >= 0.88"},
        {"criterion": "precision >= 50%", "prevalence": "10%"},
        {"criterion": "npv >= 85%"},
    ],
)
def test_a_metric_that_rises_and_falls_passes_at_each_listed_candidate(requirement):
    file, data = file_of("miss_rate <= 25%", requirement, **TRACKS), {"t": frames()}
    found = acceptance.threshold(file, data)
    assert [each.confidence for each in found.evidence] == [0.975, 0.999]
    assert found.recommended in found.window.candidates
    assert all(checked(file, data, found, each).verdict == "pass" for each in found.window.candidates[::3])


def test_candidates_of_ones_own_share_the_risk_among_themselves():
    found = acceptance.threshold(file_of("accuracy >= 93%"), {"t": frames()}, at=[-2, 0.5, 1, 1.25, 4])
    assert (found.evidence[0].confidence, found.window.candidates) == (0.99, [0.5, 1, 1.25])
    assert found.window.low.closed_by.requirement == found.window.high.closed_by.requirement == "R1"


@pytest.mark.parametrize(("written", "kept"), [(0, True), (3, False)])
def test_one_kind_of_limit_keeps_the_whole_risk_and_moves_the_threshold_no_more_than_it_must(written, kept):
    found = acceptance.threshold(file_of("miss_rate <= 5%", predicted=f"score >= {written}"), {"t": frames()})
    assert (found.evidence[0].confidence, found.window.low.closed_by) == (0.95, None)
    assert found.recommended == (written if kept else found.window.high.threshold)


@pytest.mark.parametrize(
    ("limit", "verdict", "more_data"),
    [
        ("20%", "inconclusive", "could help"),
        ("15%", "inconclusive", "unlikely to help"),
        ("5%", "fail", "cannot help"),
    ],
)
def test_without_a_window_it_names_the_conflict_and_what_more_data_could_do(limit, verdict, more_data):
    table = pd.read_csv(TEXTBOOK.parent / "data" / "textbook.csv")  # both errors are 16% at a threshold of 1
    found = acceptance.threshold(file_of(f"miss_rate <= {limit}", f"fpr <= {limit}"), {"t": table})
    assert (found.verdict, found.more_data, found.recommended, bool(found)) == (
        verdict,
        more_data,
        None,
        False,
    )
    least, most = found.conflict.at_least, found.conflict.at_most
    assert (least.closed_by.requirement, most.closed_by.requirement) == ("R2", "R1")
    assert least.threshold > most.threshold
    assert f"R2 needs at least {least.threshold}, but R1 needs at most {most.threshold}" in str(found)


def test_an_untested_slice_prevents_a_window_and_the_others_still_have_their_say():
    whole = acceptance.threshold(file_of(MISSES, ALARMS, **SKY), {"t": frames()})
    file = file_of(MISSES, ALARMS, conditions={"sky": ["clear", "snow", "fog"]})
    found = acceptance.threshold(file, {"t": frames()})
    assert (found.verdict, found.window, found.others_allow) == ("inconclusive", None, whole.window)
    assert {(each.requirement, each.slice["sky"]) for each in found.never} == {("R1", "snow"), ("R2", "snow")}


def test_objects_that_no_threshold_detects_can_rule_a_window_out():
    table = frames()
    table.loc[table.track < 100, "score"] = None
    found = acceptance.threshold(
        file_of("miss_rate <= 5%", "fpr <= 5%", fill={"score": "-inf"}), {"t": table}
    )
    assert (found.verdict, [each.requirement for each in found.never]) == ("fail", ["R1"])


def test_a_slice_that_only_a_lower_threshold_fills_is_judged_there():
    table = frames()
    table.loc[0, ["sky", "score"]] = "hail", 0.5  # no false alarm at the file's threshold
    file = file_of({"criterion": "precision >= 60%", "per": "sky"}, **SKY)
    found = acceptance.threshold(file, {"t": table}, at=[0.4, 0.6, 1])
    assert (found.window.candidates, found.window.low.closed_by.slice) == ([0.6, 1], {"sky": "hail"})
    assert [s.slice["sky"] for s in found.evidence[0].slices] == ["clear", "fog"]


@pytest.mark.parametrize(
    ("column", "message"), [("label", "'label' is empty"), ("track", "'track' is empty")]
)
def test_a_row_that_only_another_threshold_counts_has_to_be_sound(column, message):
    table = frames().astype({column: "Int64"})
    table.loc[0, [column, "score"]] = None, -5
    file = file_of("precision >= 60%", correlated_by="track", weigh="clusters")
    assert acceptance.check(file, {"t": table}).verdict == "pass"
    with pytest.raises(acceptance.InputError, match=message):
        acceptance.threshold(file, {"t": table})


def test_false_alarms_without_exposure_are_refused_at_the_threshold_that_shows_them():
    table = frames()
    table.loc[0, ["sky", "score"]] = "hail", 0.9
    with pytest.raises(acceptance.InputError, match=r"(?s)no exposure for sky = hail.*at a threshold of"):
        acceptance.threshold(KINDS["exposure_from"], {"t": table, "drives": frames()[["sky", "km"]]})


def test_two_data_sets_with_one_predicted_share_the_threshold():
    table = frames()
    whole = acceptance.threshold(file_of(MISSES, ALARMS, **SKY), {"t": table})
    file = file_of(MISSES | {"data": "t"}, ALARMS | {"data": "u"}, more={"u": DETECTOR | SKY}, **SKY)
    found = acceptance.threshold(file, {"t": table[table.label == 1], "u": table[table.label == 0]})
    assert found.window == whole.window
    assert "share one threshold" in str(found)


@pytest.mark.parametrize(
    ("high", "low"),
    [
        (0.9, 0.1),
        (1, 0),
        (1e-30, -1e-30),
        (1e30, -1e30),
        (1.0, np.nextafter(1, 0)),
        (np.inf, -np.inf),
        (5, -np.inf),
    ],
)
@pytest.mark.parametrize("operator", [">=", ">"])
def test_two_levels_of_score_are_told_apart_however_near_or_far(high, low, operator):
    table = pd.DataFrame({"label": [1, 0] * 100, "score": [high, low] * 100})
    file = file_of("miss_rate <= 5%", "fpr <= 5%", predicted=f"score {operator} 1")
    found = acceptance.threshold(file, {"t": table})
    for threshold in (found.window.low.threshold, found.recommended, found.window.high.threshold):
        assert checked(file, {"t": table}, found, threshold).verdict == "pass"
    assert "Recommended" in found.to_html()


@pytest.mark.parametrize("operator", [">=", ">"])
def test_adjacent_float32_scores_are_told_apart(operator):
    levels = np.array([np.nextafter(np.float32(0.7), np.float32(1)), 0.7], np.float32)
    table = pd.DataFrame({"label": [1, 0] * 100, "score": np.tile(levels, 100)})
    file = file_of("miss_rate <= 5%", "fpr <= 5%", predicted=f"score {operator} 1")
    found = acceptance.threshold(file, {"t": table})
    assert found.window.low.threshold == found.window.high.threshold == found.recommended
    assert checked(file, {"t": table}, found, found.recommended).verdict == "pass"


@pytest.mark.parametrize("operator", [">=", ">", "<=", "<"])
def test_scores_that_are_all_zero_allow_no_threshold(operator):
    table = pd.DataFrame({"label": [1, 0] * 100, "score": np.zeros(200, np.float32)})
    for criteria in (["miss_rate <= 5%", "fpr <= 5%"], ["miss_rate <= 0.1%", "fpr <= 5%"], ["f1 >= 0.9"]):
        found = acceptance.threshold(file_of(*criteria, predicted=f"score {operator} 0"), {"t": table})
        assert found.verdict == "fail" and "No threshold meets" in found.to_html()


def test_boxes_go_from_raw_files_to_a_threshold(real_data):
    paths = {"truth": "KAIST_annotation.json", "detections": "MLPD_result.json"}
    boxes = {"format": "coco", **{key: str(real_data / "kaist" / name) for key, name in paths.items()}}
    data = {"boxes": boxes, "correlated_by": "image", "predicted": "score >= 0.5"}
    data |= {"conditions": {"height": {"edges": [0, 60, 500]}}, "weigh": "clusters", "burst": 10}
    limits = ({"criterion": "miss_rate <= 50%", "per": "height"}, "false_alarms <= 0.3 per image")
    file = {**file_of(*limits), "data": {"t": data}}
    found = acceptance.threshold(file)
    assert found.window.high.closed_by.slice == {"height": "[0, 60)"}
    verdicts = [
        checked(file, None, found, end.threshold + beyond).verdict
        for end, outwards in ((found.window.low, -0.005), (found.window.high, 0.005))
        for beyond in (0, outwards)
    ]
    assert verdicts == ["pass", "inconclusive"] * 2
