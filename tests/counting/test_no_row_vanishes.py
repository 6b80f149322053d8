"""Slices, unknowns and typos: nothing that the tool could notice leads to a pass."""

import pandas as pd
import pytest

import acceptance

LIGHT = {"conditions": {"light": ["day", "night"]}}
SKY = "label,score,light,sky\n400 × 1,0.9,day,clear\n400 × 1,0.9,day,fog\n400 × 1,0.9,night,clear\n"


def own(**metric):
    return {"actual": None, "predicted": None, "metrics": {"loss": metric}}


def test_298_clean_trials_cannot_show_one_percent(check):
    assert [check(f"label,score\n{n} × 1,0.9\n").verdict for n in (298, 299)] == ["inconclusive", "pass"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (
            (69, 31, 60, 840),
            {"recall": 0.69, "precision": 0.535, "false_positive_rate": 0.067, "accuracy": 0.909},
        ),
        ((43, 3, 4, 55), {"accuracy": 0.9333, "recall": 0.9348, "false_positive_rate": 0.0678, "f1": 0.9247}),
    ],
)
def test_textbook_matrices_from_rows_and_from_counts(check, cells, expected):
    rows = "label,score\n{} × 1,0.9\n{} × 1,0.1\n{} × 0,0.9\n{} × 0,0.1\n".format(*cells)
    counted = {"actual": None, "predicted": None, "counts": {name: name for name in ("tp", "fn", "fp", "tn")}}
    for table, data in ((rows, {}), ("tp,fn,fp,tn\n{},{},{},{}\n".format(*cells), counted)):
        matrix = check(table, data, whole=True).data[0].matrix
        assert (matrix.tp, matrix.fn, matrix.fp, matrix.tn) == cells
        assert {name: matrix.metrics[name].estimate for name in expected} == pytest.approx(expected, abs=5e-4)
        assert matrix.always_no_accuracy == sum(cells[2:]) / sum(cells)


def test_an_untested_combination_blocks_unless_it_is_excepted(check):
    data = {"conditions": {"light": "seen", "sky": "seen"}}
    result = check(SKY, data, per=["light", "sky"])
    assert [(s.slice, s.reason) for s in result.slices if s.verdict != "pass"] == [
        ({"light": "night", "sky": "fog"}, "untested")
    ]
    assert "only those seen" in result.warnings[0]
    assert (
        check(
            SKY, data, per=["light", "sky"], except_={"light": "Night", "sky": "fog", "reason": "r"}
        ).verdict
        == "pass"
    )


def test_a_requirement_with_no_slice_left_is_inconclusive(check):
    assert (
        check(SKY, LIGHT, per="light", except_={"light": ["day", "night"], "reason": "r"}).verdict
        == "inconclusive"
    )
    assert (
        check("label,score,light\n", {"conditions": {"light": "seen"}}, per="light").verdict == "inconclusive"
    )


def test_undeclared_and_empty_values_are_judged_too(counts):
    table = "label,score,light\n1,0.9, DAY\n1,0.1,dusk\n2 × 1,0.1,Dusk\n1,0.1,\n1,0.1,NaN\n0,0.1,noon\n"
    assert counts(table, LIGHT, per="light") == {
        "day": (0, 1),
        "night": (0, 0),
        "Dusk": (3, 3),
        "(empty)": (2, 2),
    }


def test_a_seen_value_with_no_trial_is_untested(counts):
    table = "label,score,light\n1,0.9,day\n0,0.1,night\n"
    assert counts(table, {"conditions": {"light": "seen"}}, per="light") == {"day": (0, 1), "night": (0, 0)}


def test_a_cell_matches_as_text_and_failing_that_as_a_number(counts):
    table = "label,score,v\n1,0.9,1.10\n2 × 1,0.9,1.1\n3 × 1,0.9,2.0\n1,0.9,None\n"
    found = counts(table, {"conditions": {"v": ["1.10", "1.1", "2", "None"]}}, per="v")
    assert found == {"1.10": (0, 1), "1.1": (0, 2), "2": (0, 3), "None": (0, 1)}


def test_a_condition_with_many_values_keeps_its_clusters_whole(check):
    table = "label,score,v,track\n" + "".join(f"1,0.9,{v}{n},a\n" for n in range(40) for v in "xX")
    result = check(table, {"conditions": {"v": "seen"}, "correlated_by": "track"}, per="v")
    assert [(s.trials, s.clusters) for s in result.slices] == [(2, 1)] * 40


def test_a_condition_may_be_an_expression_and_a_where_may_name_it(counts):
    data = {"conditions": {"fast": {"value": "`Speed (m/s)` * 3.6 > 50", "values": ["yes", "no"]}}}
    table = "label,score,Speed (m/s)\n1,0.1,20\n2 × 1,0.9,5\n"
    assert counts(table, data, per="fast") == {"yes": (1, 1), "no": (0, 2)}
    assert counts(table, data, where="not fast") == (0, 2)


def test_rows_left_out_are_counted_with_their_failures(check):
    table = (
        "label,score,light,d\n2 × 1,0.1,day,-1\n3 × 1,0.1,day,90\n1,,day,90\n4 × 1,0.1,night,5\n1,0.9,day,5\n"
    )
    result = check(
        table, LIGHT | {"where": "d >= 0"}, where="d < 80", except_={"light": "night", "reason": "r"}
    )
    assert [(e.by, e.rows, e.failures, e.unknown) for e in result.left_out] == [
        ("data set", 2, 2, 0),
        ("where", 4, 3, 1),
        ("except", 4, 4, 0),
    ]
    assert (result.rows_read, result.rows_counted) == (11, 1)


def test_cells_that_no_result_depends_on_are_nobodys_business(counts):
    table = "label,score,d,track\n1,0.1,5,a\n0,,,\n0,junk,junk,\n1,,99,\n"
    assert counts(table, {"correlated_by": "track"}, where="d < 80") == (1, 1)


@pytest.mark.parametrize(
    ("table", "data", "asked", "words"),
    [
        (
            "label,score\n1,0.9\n3 × 1,\n",
            {},
            {},
            ["'score'", "3 rows (lines 3, 4, 5)", "fill: {score: -inf}"],
        ),
        ("label,score\n1,0.9\n,0.1\n", {}, {}, ["'label'", "line 3"]),
        ("label,score\n1,0.9\n2,0.1\n", {"actual": "label"}, {}, ["'label'", "'2'", "truth value"]),
        ("label,score\n1,oops\n", {"fill": {"score": 1}}, {}, ["'oops'"]),
        ("label,score\n1,oops\n", {"predicted": "coalesce(score, 1) > 0.5"}, {}, ["'oops'"]),
        ("label,score,d\n1,0.1,\n", {"where": "d < 80"}, {}, ["'d'", "line 2"]),
        ("label,score,d\n1,0.1,far\n", {"conditions": {"d": {"edges": [0, 9]}}}, {"per": "d"}, ["'far'"]),
        ("label,score,t\n1,0.9,a\n1,0.1, \n", {"correlated_by": "t"}, {}, ["'t'", "cluster", "line 3"]),
        (
            "label,score,id\n1,0.9,a\n1,0.9,b\n1,0.9,a \n",
            {"key": "id"},
            {},
            ["t.csv:4", "t.csv:2", "repeated"],
        ),
        ("label,score,id\n1,0.9,7\n1,0.9,7.0\n", {"key": "id"}, {}, ["repeated"]),
        ("label,score,id\n1,0.9,\n", {"key": "id"}, {}, ["'id'", "key"]),
        (
            "label,score\nped,0.9\n",
            {"actual": "label == 'pedestrian'"},
            {},
            ["'pedestrian'", "values are: ped"],
        ),
        (SKY, {}, {"where": "sky in ('clear', 'fgo')"}, ["'fgo'", "clear, fog"]),
        (SKY, {}, {"per": "light"}, ["conditions: {light: [day, night]}"]),
        (SKY, {}, {"per": "lihgt"}, ["Did you mean 'light'"]),
        (SKY, LIGHT, {"except": {"light": "nigth", "reason": "r"}}, ["Did you mean 'night'"]),
        (SKY, {"conditions": {"sky": "seen"}}, {"mix": {"sky": {"clear": 1}}}, ["no share for sky = fog"]),
        (
            "label,score\nped,0.9\npde,0.1\n",
            {"actual": "label == 'ped'", "conditions": {"label": ["ped", "car"]}},
            {},
            ["line 3", "pde", "declared"],
        ),
    ],
)
def test_what_a_miss_rate_depends_on_must_be_sound(refusal, table, data, asked, words):
    message = refusal(table, data, **asked)
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    ("table", "metric", "words"),
    [
        (
            "k,n\n5,1000\n7,3\n",
            {"events": "k", "trials": "n"},
            ["more events than trials", "line 3", "k = 7, n = 3"],
        ),
        ("k,n\n0,1000\n1,0\n", {"events": "k", "trials": "n"}, ["more events than trials", "line 3"]),
        ("k\n0\n2\n", {"events": "k"}, ["more events than trials"]),
        ("k,n\n-1,10\n", {"events": "k", "trials": "n"}, ["negative"]),
        ("k,n\n0,10.5\n", {"events": "k", "trials": "n"}, ["whole"]),
        ("k,n\n,10\n", {"events": "k", "trials": "n"}, ["'k' is empty"]),
        ("a,b\n1,0\n", {"events": "a / b > 2"}, ["division by zero", "a = 1, b = 0"]),
        ("a,b\n,0.1\n", {"events": "greatest(a, b) > 2"}, ["'a' is empty"]),
        ("id\n7\nNA\n", {"events": "id is null"}, ["line 3", "replace: {id: {NA: ''}}"]),
        ("code\n0\n30\n", {"events": "code == 3"}, ["'3'", "0, 30"]),
        ("o\nhit\nmiss\n", {"events": "o == 'mis'"}, ["'mis'", "hit, miss"]),
    ],
)
def test_impossible_counts_are_refused(refusal, table, metric, words):
    message = refusal(table, own(**metric), criterion="loss <= 5%")
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    ("table", "metric", "expected"),
    [
        ("e,t\n1,1\n1,0\n0,1\n,0\n", {"events": "e", "trials": "t"}, (1, 2)),
        ("k,n\n5,1000\n0,0\n", {"events": "k", "trials": "n"}, (5, 1000)),
        ("id,x\n7,1\nNaN,1\n,1\n", {"events": "id is null"}, (2, 3)),
        ("a,b\n,9\n1,1\n", {"events": "a > 5 or b > 5"}, (1, 2)),
        ("a,b\n1,0\n", {"events": "coalesce(a / b, 9) > 2"}, (1, 1)),
        ("x\n-1\n3\n7\n", {"events": "0 < x < 5"}, (1, 3)),
        ("said,was\nCar,car \n1.0,1\nbus,car\n", {"events": "said != was"}, (1, 3)),
        ("o\nit's\n\"a'); DROP--\"\n", {"events": 'o == "a\'); DROP--"'}, (1, 2)),
    ],
)
def test_events_are_counted_on_trials(counts, table, metric, expected):
    assert counts(table, own(**metric), criterion="loss <= 5%") == expected


def test_composite_cluster_ids_are_the_same_in_any_spelling(check):
    table = "label,score,run,track\n1,0.9,a,1\n1,0.9,A ,1.0\n1,0.9,b,1\n1,0.9,a,11\n"
    assert check(table, {"correlated_by": ["run", "track"]}).slices[0].clusters == 3


def test_simultaneous_shares_the_risk_among_the_slices(check):
    found = check(SKY, LIGHT, per="light", simultaneous=True).slices[1]
    assert found.upper == pytest.approx(1 - 0.025 ** (1 / 400))


def test_observed_has_no_bounds_and_needs_no_clusters(check):
    result = check(
        "label,score\n1,0.9\n", {"correlated_by": None}, criterion="miss_rate <= 0", method="observed"
    )
    assert (result.verdict, result.confidence, result.slices[0].upper) == ("pass", None, None)


def test_an_id_as_a_condition_is_refused(refusal):
    frame = pd.DataFrame({"label": 1, "score": 0.9, "id": range(250_001)})
    assert "Is it an id?" in refusal(frame, {"conditions": {"id": "seen"}}, per="id")


def test_each_requirement_gets_its_first_failing_rows_however_rare(write):
    write("t.csv", "a,b\n2000 × 1,0\n0,1\n0,0\n0,1\n")
    data = {"path": "t.csv", "correlated_by": "none", "metrics": {name: {"events": name} for name in "ab"}}
    spec = {
        "data": {"t": data},
        "requirements": [{"id": name, "criterion": f"{name} <= 1%"} for name in "ab"],
    }
    found = acceptance.check(spec).requirements
    assert [[row.line for row in each.failing_rows] for each in found] == [[2, 3, 4, 5, 6], [2002, 2004]]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("label,score,t,f\n1,0.9,a,1\n1,0.9,a,1.0\n", ["tied", "t.csv:3"]),
        ("label,score,t,f\n1,0.9,a,1\n1,0.9,a,\n", ["'f' is empty", "line 3"]),
    ],
)
def test_windows_need_a_strict_order(refusal, table, words):
    message = refusal(table, {"correlated_by": "t", "order": "f"}, window="2 of 3")
    assert all(word in message for word in words), message


@pytest.mark.parametrize("short", ["new", "old"])
def test_a_key_that_only_one_release_has_is_refused(short):
    frames = dict.fromkeys(("new", "old"), pd.DataFrame({"id": ["a", "b", "c"], "hit": True}))
    frames[short] = frames[short].iloc[[0, 2]]
    data = {"correlated_by": "none", "key": "id", "actual": True, "predicted": "hit"}
    asked = {"id": "R", "data": "new", "baseline": "old", "criterion": "miss_rate <= baseline + 1%"}
    with pytest.raises(acceptance.InputError, match=f"unmatched in row 2: no trial of '{short}'.*id = b"):
        acceptance.check({"data": dict.fromkeys(frames, data), "requirements": [asked]}, frames)


def test_failing_rows_come_from_the_slices_that_fail(check):
    result = check(
        "label,score,light\n6 × 1,0.1,day\n2000 × 1,0.9,day\n2 × 1,0.1,night\n", LIGHT, per="light"
    )
    assert (result.failing_row_count, [row.line for row in result.failing_rows]) == (8, [2008, 2009])


def test_values_that_differ_in_a_sign_or_are_declared_are_no_slips(counts):
    assert counts("o\nA\nA-\nA+\n", own(events="o == 'A'"), criterion="loss <= 5%") == (1, 3)
    data = own(events="o == 'no'") | {"conditions": {"o": ["no", "no."]}}
    assert counts("o\nno\nno.\n", data, criterion="loss <= 5%") == (1, 2)


def test_a_cell_with_a_control_character_keeps_its_slice(counts):
    table = "label,score,v\n5 × 1,0.9,a\n1,0.1,a\0b\n"
    assert counts(table, {"conditions": {"v": "seen"}}, per="v") == {"a": (0, 5), "a\0b": (1, 1)}
