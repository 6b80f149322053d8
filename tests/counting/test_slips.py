"""Slips in files and data that would each pass a system that should not pass."""

import openpyxl
import pandas as pd
import pytest

import acceptance

LOSS = "loss <= 1%"
RATE = "loss <= 1 per 10,000 km"
DRIVES = {"actual": None, "predicted": None, "exposure": {"km": "km"}, "metrics": {"loss": {"events": "fa"}}}


def own(events, values=None):
    conditions = {"o": values} if values else None
    return {
        "actual": None,
        "predicted": None,
        "metrics": {"loss": {"events": events}},
        "conditions": conditions,
    }


@pytest.mark.parametrize(
    ("table", "data"),
    [
        ("3 × false,x\nhit,k\n9 × true,x\n", {"actual": True, "predicted": "hit"}),
        ("-inf,1\nscore,label\n9 × 0.9,1\n", {}),
        ("1,\nlabel,score\n9 × 1,0.9\n", {"fill": {"score": "-inf"}}),
        ("2 × lost\no\n9 × seen\n", {"actual": True, "predicted": "o == 'seen'"}),
    ],
)
def test_rows_that_were_sorted_above_the_header_are_a_doubt(check, table, data):
    doubts = {doubt.id: doubt.message for doubt in check(table, data).doubts}
    assert doubts["missing-results"].startswith("t.csv:1: what looks like")


def test_titles_and_settings_above_the_header_are_no_rows(check, counts):
    table = "Night run,\n2024\nThreshold,0.5\nRig,3\ntruth,score\nped,0.1\n"
    assert counts(table, {"actual": "truth == 'ped'"}) == (1, 1)
    assert check(table, {"actual": "truth == 'ped'"}).doubts == []


@pytest.mark.parametrize(
    ("cells", "events", "values"),
    [
        ("0\n2", "o == '02'", ["00", "02"]),
        ("0\ntrue", "o == '1'", ["0", "1"]),
    ],
)
def test_a_cell_that_is_nearly_the_compared_text_is_refused(refusal, cells, events, values):
    message = refusal(f"o\n{cells}\n", own(events, values), criterion=LOSS)
    assert "nearly" in message and "line 3" in message


def test_a_declared_outcome_of_1_10_is_not_1_1(refusal):
    assert "line 3" in refusal("o\n1.10\n1.1\n", own("o == '1.10'", ["1.10", "1.2"]), criterion=LOSS)


def test_no_kind_of_space_around_a_cell_counts(counts):
    assert counts("o\nhit\nmiss\u2003\n\u3000miss\n", own("o == 'miss'"), criterion=LOSS) == (2, 3)


def test_texts_that_are_equal_as_numbers_stay_apart(counts):
    for values in (None, ["1.1", "1.10"]):
        assert counts("o\n1.10\n1.1\n", own("o == '1.10'", values), criterion=LOSS) == (1, 2)


def test_a_near_miss_in_rows_that_do_not_count_does_no_harm(counts):
    assert counts("o,k\nmiss,1\nhit,1\nmiss?,0\n", own("o == 'miss'"), criterion=LOSS, where="k") == (1, 2)


@pytest.mark.parametrize(
    ("cell", "events"),
    [("2024-01-01", "o == '2024-01-03'"), ("3", "coalesce(o, 0) == 4"), ("3", "abs(o) == 4")],
)
def test_any_compared_value_must_occur(refusal, cell, events):
    assert "does not occur" in refusal(f"o\n{cell}\n", own(events), criterion=LOSS)


def test_all_as_an_ordinary_value_is_no_total(counts):
    assert counts("sensors,km,fa\n5 × all,100,0\n2 × radar,100,1\n", DRIVES, criterion=RATE) == (2, 700)


def test_a_folder_is_read_whole_but_for_a_writers_own_files(counts, refusal, write):
    write("r/_night/a.csv", "label,score\n1,0.1\n")
    write("r/_spark_metadata/0", "label,score\n1,0.9\n")
    assert counts(None, {"path": "r"}) == (1, 1)
    write("r/_delta_log/0.json", "{}")
    assert "Delta table" in refusal(None, {"path": "r"})


def test_a_workbook_loses_neither_a_pasted_table_nor_a_misspelt_sheet(check, counts, write):
    book = openpyxl.Workbook()
    for row in (["truth", "said"], ["ped", "ped"], ["said", "truth"], ["none", "ped"]):
        book.active.append(row)
    book.create_sheet("notes").append(["truth", "is from lidar"])
    book.save("t.xlsx")
    data = {"path": "t.xlsx", "actual": "truth == 'ped'", "predicted": "said == 'ped'"}
    assert counts(None, data) == (1, 2)
    book.create_sheet("night").append(["truths", "said"])
    book["night"].append(["ped", "none"])
    book.save("t.xlsx")
    assert [d.message for d in check(None, data).doubts if "the sheet 'night'" in d.message]


def test_a_where_cannot_reach_the_score_by_another_name(refusal):
    data = {"conditions": {"score": {"column": "conf", "edges": [0, 1]}}}
    assert "could leave out the misses" in refusal("label,conf\n1,0.1\n", data, where="conf > 0.3")


def test_bursts_and_independence_cannot_both_be_stated(refusal):
    assert "'burst: 5'" in refusal("km,fa\n30000,0\n", DRIVES | {"burst": 5}, criterion=RATE)
    assert "'largest_cluster: 9'" in refusal("label,score\n1,0.9\n", {"largest_cluster": 9})


def test_a_proportion_stays_one_against_a_baseline_though_there_is_exposure():
    frames = {
        "new": pd.DataFrame({"km": 10, "fa": [1] * 3 + [0] * 7}),
        "old": pd.DataFrame({"km": 1, "fa": [1] + [0] * 9}),
    }
    data = DRIVES | {"correlated_by": "none", "metrics": {"loss": {"events": "fa == 1"}}}
    asked = {"id": "R", "data": "new", "baseline": "old", "criterion": "loss <= 1.2 * baseline"}
    result = acceptance.check({"data": dict.fromkeys(frames, data), "requirements": [asked]}, frames)
    assert result.requirements[0].slices[0].estimate == pytest.approx(3)


def test_a_cell_with_a_line_break_and_many_commas_is_no_stray_quote(counts):
    assert counts('label,score,note\n1,0.1,"checked\nrain, fog, dusk, glare, wet road"\n') == (1, 1)


@pytest.mark.parametrize(
    "column",
    [
        pd.cut([1, 9], [0, 5, 10]),
        pd.period_range("2024-01", periods=2, freq="M"),
        pd.arrays.SparseArray([0, 1]),
        pd.Categorical([1, 2]),
        pd.to_timedelta([1, 2], unit="s"),
    ],
)
def test_any_kind_of_pandas_column_can_be_a_condition(counts, column):
    frame = pd.DataFrame({"label": 1, "score": [0.1, 0.9], "c": column})
    assert counts(frame, {"conditions": {"c": "seen"}}, per="c") == {
        str(column[0]): (1, 1),
        str(column[1]): (0, 1),
    }
