"""Doubts about the rows behind a derived data set."""

import pytest
from containers import DRIVES, LOSS, RATE, doubts_in, events_of

import acceptance


@pytest.fixture
def grouped(write):
    def grouped(table, groups, criterion, **rows):
        write("t.csv", table)
        write("miles.csv", "km\n400000\n")
        sets = {
            "miles": {"path": "miles.csv", "exposure": {"km": "km"}},
            "rows": {"path": "t.csv", **rows},
            "groups": {"from": "rows", "group_by": "id", "correlated_by": "none", **groups},
        }
        asked = {"id": "R", "data": "groups", "criterion": criterion}
        return acceptance.check({"data": sets, "requirements": [asked]}).requirements[0]

    return grouped


def test_a_ratio_of_two_sums(grouped):
    groups = events_of("share < 0.5") | {"columns": {"share": "sum(seen) / sum(objects)"}}
    (only,) = grouped("id,seen,objects\na,0,2\na,1,1\nb,2,2\n", groups, LOSS).slices
    assert (only.events, only.trials) == (1, 2)


def test_a_grouped_event_log_that_is_empty_cut_by_date_or_without_ids(grouped):
    log = events_of(True) | {"exposure_from": "miles"}
    assert doubts_in(grouped("id,date\n", log, RATE)) == ["missing-results"]
    table = "id,date\n300 × $N,2026-01-01\nx,2026-07-01\n"
    assert doubts_in(grouped(table, log, RATE, where="date >= '2026-06-01'")) == ["filter-on-outcome"]
    assert doubts_in(grouped(table.replace("$N", "N/A"), log, RATE)) == ["shared-ids"]
    assert grouped("id,date\n3 × x,2026-07-01\n", log, RATE).verdict == "pass"


def test_subtotals_among_the_rows_that_are_summed(grouped):
    groups = DRIVES | {"columns": {"km": "sum(driven)", "fa": "sum(alarms)"}}
    rows = "id,driven,alarms\n" + "".join(
        f"4 × {car},{km},0\n{car},{4 * km},0\n" for car, km in enumerate((1000, 1300, 1700))
    )
    assert doubts_in(grouped(rows, groups, RATE)) == ["total-row"]
    assert grouped(rows, groups, RATE, where="driven < 2000").doubts == []


def test_a_value_that_the_rows_declare_and_lack(grouped):
    groups = events_of("failed") | {"columns": {"failed": "any(result == 'fail')"}}
    table, outcomes = "id,sky,result\n400 × $N,clear,pass\n", {"result": ["pass", "fail"]}
    assert grouped(table, groups, LOSS, conditions=outcomes).verdict == "pass"
    result = grouped(table, groups, LOSS, conditions=outcomes | {"sky": ["clear", "fog"]})
    assert doubts_in(result) == ["untested-value"]


def test_a_value_is_taken_from_the_groups_where_their_rows_cannot_be_judged(write):
    write("t.csv", "id,error\n2 × a,0.1\nb,0.3\n")
    groups = {"from": "rows", "group_by": "id", "correlated_by": "none", "columns": {"worst": "max(error)"}}
    sets = {"rows": {"path": "t.csv"}, "groups": groups}
    asked = {"id": "R", "criterion": "p90(worst) <= 1"}
    (result,) = acceptance.check({"data": sets, "requirements": [asked]}).requirements
    assert (result.data, result.slices[0].trials) == ("groups", 2)
