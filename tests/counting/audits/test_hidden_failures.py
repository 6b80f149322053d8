"""Failures that would be left out, merged with successes, or never looked for."""

import pandas as pd
import pytest
from containers import COUNTED, LOSS, RATE, detections, doubts_in, events_of, saved

import acceptance


def test_ids_that_restart_in_each_file(check, write):
    tracks = detections(400)
    saved(tracks.assign(score=[0.1] * 40 + [0.9] * 360), "drive1", "csv")
    saved(tracks.assign(score=0.8), "drive2", "parquet")
    data = {"path": "drive*", "correlated_by": "id"}
    merged = check(None, data, collapse="all")
    assert (merged.verdict, doubts_in(merged)) == ("inconclusive", ["shared-ids"])
    assert check(None, data, collapse="any").doubts == []
    (apart,) = check(None, data | {"correlated_by": ["_file", "id"]}, collapse="all").slices
    assert (apart.events, apart.trials, apart.verdict) == (40, 800, "fail")


def test_the_file_is_a_column_unless_the_table_has_its_own(counts):
    data = {"conditions": {"_file": "seen"}}
    assert counts("label,score\n1,0.1\n", data, per="_file") == {"t.csv": (1, 1)}
    assert counts("label,score,_file\n1,0.1,a\n", data, per="_file") == {"a": (1, 1)}


@pytest.mark.parametrize("where", ["status == 'ok'", "status == 'ok' and light == 'day'"])
def test_a_filter_that_leaves_out_crashed_runs(check, where):
    table = "status,light,label,score\n400 × ok,day,1,0.9\n900 × ok,night,1,0.9\n40 × crashed,day,1,\n"
    assert doubts_in(check(table, where=where)) == ["unknown-outcome"]
    assert check(table.replace("1,\n", "0,\n"), where=where).doubts == []


@pytest.mark.parametrize(
    ("data", "asked"),
    [
        (COUNTED, {"criterion": "p99(err) <= 0.5", "where": "err < 1"}),
        (events_of("err > 0.5") | {"where": "abs(err) < 1"}, {"criterion": LOSS}),
        (events_of("err > 0.5", trials="done"), {"criterion": LOSS}),
        ({"actual": "done", "predicted": "err > 0"}, {"criterion": "precision >= 99%", "where": "done"}),
        (
            events_of("err > 0.5") | {"conditions": {"done": [0, 1]}},
            {"criterion": LOSS, "mix": {"done": {"0": "0%", "1": "100%"}}},
        ),
    ],
)
def test_failures_that_are_left_out_by_their_outcome(check, data, asked):
    result = check("err,done\n400 × 0.1,1\n40 × 3,0\n", data, **asked)
    assert (result.verdict, doubts_in(result)) == ("inconclusive", ["filter-on-outcome"])
    assert "40 " in result.doubts[0].message


def test_a_filter_on_the_outcome_is_a_doubt_once_it_leaves_out_any_trial(check):
    asked = {"criterion": "p99(err) <= 0.5", "where": "err >= 0"}
    assert check("err\n400 × 0.1\n", COUNTED, **asked).verdict == "pass"
    assert doubts_in(check("err\n400 × 0.1\n-9\n", COUNTED, **asked)) == ["filter-on-outcome"]
    table = "result\nfail\n900 × pass\n40 × error\n"
    (doubt,) = check(table, events_of("result == 'fail'"), criterion=LOSS, where="result != 'error'").doubts
    assert "40 possible failures" in doubt.message


@pytest.mark.parametrize(
    ("data", "criterion"),
    [(events_of("y", trials="m"), LOSS), (events_of("y") | {"exposure": {"km": "m"}}, RATE)],
)
def test_a_filter_that_drops_failures_for_having_no_trials_or_exposure(check, data, criterion):
    table = "y,m\n40000 × 0,1\n40 × 1,0\n"
    assert doubts_in(check(table, data, criterion=criterion, where="m > 0")) == ["filter-on-outcome"]
    assert check(table.replace("1,0", "0,0"), data, criterion=criterion, where="m > 0").verdict == "pass"


def test_rows_without_an_id_are_not_merged_in_silence(check):
    table = "track,label,score\n400 × $N,1,0.9\n40 × N/A,1,0.1\nN/A,1,0.9\n"
    assert doubts_in(check(table, {"correlated_by": "track"}, collapse="all")) == ["shared-ids"]


def test_rows_that_another_requirement_counts_as_failures_need_no_further_outcome():
    rows = {"t": pd.DataFrame({"miss": [0] * 900 + [1], "error": [0.1] * 900 + [None]})}
    data = {"t": {"correlated_by": "none", "actual": True, "predicted": "not miss"}}
    asked = [{"id": "P", "criterion": "p99(error) <= 0.5", "where": "not miss"}]
    for more, expected in (([], ["unknown-outcome"]), ([{"id": "M", "criterion": "miss_rate <= 1%"}], [])):
        result = acceptance.check({"data": data, "requirements": asked + more}, rows)
        assert doubts_in(result.requirements[0]) == expected


@pytest.fixture
def log(write):
    def log(rows, of_miles=None, **settings):
        write("log.csv", "date,year,kind\n" + rows)
        write("miles.csv", "year,month,km\n2026,2026-06,50000\n")
        data = {"path": "log.csv", "correlated_by": "none", "exposure_from": "miles"} | events_of(True)
        miles = {"path": "miles.csv", "exposure": {"km": "km"}, "where": of_miles}
        sets = {"miles": miles, "log": data | settings}
        return acceptance.check(
            {"data": sets, "requirements": [{"id": "R", "criterion": RATE}]}
        ).requirements[0]

    return log


def test_an_event_log_is_cut_only_with_its_exposure(log):
    for where in ("date >= '2026-06-01'", "year > 2026"):
        assert doubts_in(log("33 × 2026-01-05,2026,minor\n", where=where)) == ["filter-on-outcome"]
    assert log("33 × 2026-01-05,2026,minor\n", where="kind != 'minor'").verdict == "pass"


def test_an_event_log_and_its_exposure_are_cut_at_the_same_date(log):
    events, where = "33 × 2026-01-05,2026,minor\n", "date >= '2026-06-01'"
    assert doubts_in(log(events, "month >= '2025-01-01'", where=where)) == ["filter-on-outcome"]
    assert log(events, "month >= '2026-06-01'", where=where).verdict == "pass"


@pytest.mark.parametrize(
    ("early", "late"), [(2025, 2026), (202512, 202601), (20251201, 20260101), (1764547200, 1767225600)]
)
def test_a_log_that_is_cut_by_a_time_written_as_a_number(log, early, late):
    events, where = f"33 × {early},2026,minor\n{late},2026,minor\n", f"date >= {late}"
    for of_miles in (None, "year >= 2025"):
        assert doubts_in(log(events, of_miles, where=where)) == ["filter-on-outcome"]
    for of_miles in ("year > 2025", "month >= '2026-01-01'"):
        assert log(events, of_miles, where=where).verdict == "pass"


def test_a_log_and_its_exposure_are_cut_at_the_same_number(log):
    events = "33 × 2025-01-05,2025,minor\n"
    assert doubts_in(log(events, "year >= 2025", where="year >= 2027")) == ["filter-on-outcome"]
    assert log(events, "year > 2025", where="year == 2026").verdict == "pass"


def test_an_amount_of_damage_is_no_year(log):
    assert log("33 × 2026-01-05,2026,350\n2026-01-05,2026,2050\n", where="kind >= 2000").verdict == "pass"


@pytest.mark.parametrize("filling", ["-inf", "1"])
def test_crashed_runs_that_are_filled_and_then_left_out(check, filling):
    table = "status,label,score\n900 × ok,1,0.9\nok,1,\n40 × crashed,1,\n"
    result = check(table, {"fill": {"score": filling}}, where="status == 'ok'")
    assert (result.verdict, doubts_in(result)) == ("inconclusive", ["unknown-outcome"])


def test_crashed_drives_that_are_filled_and_then_left_out(check):
    data = events_of("y") | {"exposure": {"km": "m"}, "fill": {"y": 0}, "where": "status == 'ok'"}
    table = "status,y,m\n400 × ok,0,100\n9 × crashed,,100\n"
    assert doubts_in(check(table, data, criterion=RATE)) == ["unknown-outcome"]
    assert check(table.replace("ok,0", "ok,"), data, criterion=RATE).verdict == "pass"


def test_a_filter_may_leave_out_a_class_that_is_often_missed(check):
    table = "kind,label,score\n900 × person,1,0.9\nperson,1,\n40 × cone,1,\n20 × cone,1,0.9\n"
    assert check(table, {"fill": {"score": "-inf"}}, where="kind == 'person'").verdict == "pass"


@pytest.mark.parametrize("asked", [{"per": "v"}, {}])
@pytest.mark.parametrize(
    ("declared", "written", "expected"),
    [
        (["5.1"], ["5.10"], ["untested-value"]),
        (["5.1", "5.9"], ["5.10", "5.9"], ["untested-value"]),
        (["5.10"], ["5.10"], []),
        (["0.1", "0.25", "1"], ["0.10", "0.25", "1.00"], []),
        (["0.5"], ["0.50"], []),
        (["0.1"], ["0.100"], []),
    ],
)
def test_a_cell_that_may_be_another_version_than_the_declared(check, asked, declared, written, expected):
    table = "label,score,v\n" + "".join(f"400 × 1,0.9,{cell}\n" for cell in written)
    assert doubts_in(check(table, {"conditions": {"v": declared}}, **asked)) == expected


@pytest.mark.parametrize("other", ["[ERROR] timeout", "N/A"])
def test_a_third_tag_would_pass_for_a_success(check, other):
    table, data = "output\n[FAIL] wrong\n900 × [PASS] answer $N\n", events_of("starts_with(output, '[FAIL]')")
    assert check(table, data, criterion=LOSS).verdict == "pass"
    table += other + "\n"
    assert doubts_in(check(table, data, criterion=LOSS)) == ["undeclared-outcome"]
    assert check(table, events_of("not starts_with(output, '[PASS]')"), criterion=LOSS).verdict == "pass"


def test_rows_that_are_no_trials_need_no_tag(check):
    table = "output,ran\n[FAIL] wrong,1\n900 × [PASS] answer $N,1\n,0\n[SKIP] later,0\n"
    data = events_of("starts_with(output, '[FAIL]')", trials="ran")
    assert check(table, data, criterion=LOSS).verdict == "pass"


def test_a_log_drops_no_value_that_is_undeclared(log):
    settings = {"where": "kind == 'severe'", "conditions": {"kind": ["minor", "severe"]}}
    assert log("2026-01-05,2026,minor\n", **settings).verdict == "pass"
    with pytest.raises(acceptance.InputError, match="kind = fatal"):
        log("2026-01-05,2026,minor\n2026-01-05,2026,fatal\n", **settings)


def test_an_empty_log_and_an_empty_file_among_several(check, log, write):
    assert doubts_in(log("")) == ["missing-results"]
    for suffix in ("csv", "parquet", "xlsx", "jsonl"):
        paths = [saved(detections(400), "a", "csv"), saved(detections(0), "b", suffix)]
        assert any(
            d.id == "missing-results" and paths[1] in d.message for d in check(None, {"path": paths}).doubts
        )


@pytest.mark.parametrize(
    "cells", ["pass\nerror", "FAILED", "fail.", "ｆail", "F_a il", "fial", "n/a", "#NV", "?"]
)
def test_words_that_would_pass_for_successes(check, cells):
    table = f"result\nfail\n900 × {cells}\n"
    assert doubts_in(check(table, events_of("result == 'fail'"), criterion=LOSS)) == ["undeclared-outcome"]


@pytest.mark.parametrize(
    ("bad", "good"),
    [("fail", "pass"), ("unsafe", "safe"), ("fn", "tp"), ("level1", "level2"), ("crash", "none")],
)
def test_two_plain_outcomes_need_no_declaring(check, bad, good):
    table = f"result\n{bad}\n900 × {good}\n"
    assert check(table, events_of(f"result == '{bad}'"), criterion=LOSS).verdict == "pass"


def test_other_words_are_no_doubt_where_they_fail_or_are_declared(check):
    table = "result\nfail\nerror\n900 × pass\n"
    assert check(table, events_of("result != 'pass'"), criterion=LOSS).verdict == "pass"
    declared = events_of("result == 'fail'") | {"conditions": {"result": ["pass", "fail", "error"]}}
    assert check(table, declared, criterion=LOSS).verdict == "pass"


def test_a_misspelling_that_a_filter_drops(check):
    table = "kind,label,score\n400 × Fußgänger,1,0.9\n9 × car,1,0.1\n9 × bus,1,0.1\n"
    assert check(table, where="kind == 'Fußgänger'").verdict == "pass"
    assert doubts_in(check(table + "FUSSGÄNGER,1,0.1\n", where="kind == 'Fußgänger'")) == [
        "undeclared-outcome"
    ]


def test_a_declared_value_that_nothing_looks_at(check):
    rows, data = detections(60_000).assign(sky="clear"), {"conditions": {"sky": ["clear", "fog"]}}
    assert "sky = fog" in check(rows, data).doubts[0].message
    assert check(rows, data, per="sky").doubts == []
    assert check(rows, data, except_={"sky": "fog", "reason": "outside the domain"}).verdict == "pass"
    rows.loc[59_999, "sky"] = "Fog"
    assert check(rows, data).verdict == "pass"


def test_an_advisory_requirement_stands_in_for_no_other():
    rows = {"t": pd.DataFrame({"miss": [0] * 900 + [1], "error": [0.1] * 900 + [None], "sky": "clear"})}
    data = {"correlated_by": "none", "actual": True, "predicted": "not miss"}
    asked = [
        {"id": "P", "criterion": "p99(error) <= 0.5", "where": "not miss"},
        {"id": "M", "criterion": "miss_rate <= 1%", "per": "sky", "advisory": True},
    ]
    spec = {"data": {"t": data | {"conditions": {"sky": ["clear", "fog"]}}}, "requirements": asked}
    gating, advisory = acceptance.check(spec, rows).requirements
    assert (sorted(doubts_in(gating)), advisory.doubts) == (["unknown-outcome", "untested-value"], [])


def test_a_column_with_both_5_1_and_5_10_holds_two_releases(counts):
    data, table = {"conditions": {"release": ["5.1"]}}, "label,score,release\n1,0.1,5.10\n"
    assert counts(table, data, per="release") == {"5.1": (1, 1)}
    assert counts(table + "1,0.9,5.1\n", data, per="release") == {"5.1": (0, 1), "5.10": (1, 1)}


def test_release_5_1_is_not_release_5_10(counts):
    data = {"conditions": {"release": ["5.10", "2.0"]}}
    table = "label,score,release\n1,0.9,5.1\n1,0.9,2\n"
    assert counts(table, data, per="release") == {"5.10": (0, 0), "2.0": (0, 1), "5.1": (0, 1)}


@pytest.mark.parametrize(
    ("times", "expected"),
    [([0, 1, 2, 4, 5], ["frame-gaps"]), ([0, 0.1, 0.21, 0.3, 0.41], []), ([0, 5, 10], [])],
)
def test_a_window_across_dropped_frames(check, times, expected):
    rows = pd.DataFrame(
        [(t, at, 1, 0.9) for t in range(400) for at in times], columns=["t", "f", "label", "score"]
    )
    assert (
        doubts_in(check(rows, {"correlated_by": "t", "order": "f"}, window="2 of 3", collapse="any"))
        == expected
    )


@pytest.mark.parametrize(
    ("criterion", "expected"),
    [
        ("miss_rate <= 0.1", ["bare-limit"]),
        ("miss_rate <= 10%", []),
        ("miss_rate < 0.05", []),
        ("recall >= 0.9", []),
    ],
)
def test_a_bare_limit_that_may_be_a_percentage(check, criterion, expected):
    assert doubts_in(check(detections(400), criterion=criterion)) == expected


@pytest.mark.parametrize("predicted", ["label", "label >= 0.5", "label != 0", "not label == 0"])
def test_a_prediction_that_is_the_truth_in_other_words(refusal, predicted):
    assert "same test" in refusal("label\n400 × 1\n0\n", {"predicted": predicted})


def test_one_column_may_hold_both_truth_and_prediction(check):
    data = {"actual": "code in (1, 2)", "predicted": "code in (1, 3)"}
    assert check("code\n400 × 1\n4\n", data).verdict == "pass"


def test_data_for_a_data_set_that_nothing_reads():
    data = {"correlated_by": "none", "actual": "label == 1", "predicted": "score >= 0.5"}
    spec = {
        "data": {"a": data, "b": data},
        "requirements": [{"id": "R", "data": "a", "criterion": "recall >= 9%"}],
    }
    with pytest.raises(acceptance.InputError, match="given for 'b'"):
        acceptance.check(spec, {"a": detections(9), "b": detections(9)})
