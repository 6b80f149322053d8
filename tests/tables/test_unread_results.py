"""Results that a reader passes over are a doubt, and what only stands near a table is none."""

import gzip
import os
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import acceptance
from acceptance.tables import files

CLEAN = "id,label,score\n400 × s$N,1,0.9\n"
FRAME = pd.DataFrame({"label": [1, 1], "score": [0.9, 0.1]})


def doubts(requirement):
    return [doubt.id for doubt in requirement.doubts]


@pytest.mark.parametrize(
    "table",
    [
        "s0,1,0.1\n" + CLEAN,
        "label,conf\n40 × 1,0.1\n" + CLEAN,
        "Old rig\nScore (0-1),label\n3 × 0.1,1\n\n" + CLEAN,
    ],
)
def test_lines_that_look_like_results_and_are_not_read_hold_the_pass_back(check, table):
    requirement = check(table)
    assert (doubts(requirement), requirement.verdict) == (["missing-results"], "inconclusive")
    assert check(table, {"accept": {"missing-results": "those lines are notes"}}).verdict == "pass"


@pytest.mark.parametrize(
    "table",
    [
        'label,score,note\n1,0.9,"a\n1,0.1,b\n1,0.1,c"\n400 × 1,0.9,\n',
        'id,note,label,score\ns1,"5 tall,1,0.1\ns2,6 tall",1,0.9\n400 × s$N,,1,0.9\n',
    ],
)
def test_rows_inside_a_quoted_cell_are_refused_until_the_data_set_accepts_them(check, refusal, table):
    assert "t.csv:2: a quote" in refusal(table)
    accepted = check(table, {"accept": {"missing-results": "the note quotes a table"}})
    assert (accepted.verdict, doubts(accepted)) == ("pass", ["missing-results"])


@pytest.mark.parametrize(
    "table",
    [
        "Rig,3\nBuild,1234\nSeed,1\n\n" + CLEAN,
        "Night run,,\n2024,,\nThreshold,0.5,\n" + CLEAN,
        'label,score,note\n400 × 1,0.9,\n1,0.9,"wet road, dusk\nchild, dog, ball"\n',
        'note,label,score\n400 × n$N,1,0.9\n"one, two, three\nfour, five, six\nseven",1,0.9\n',
    ],
)
def test_titles_and_notes_of_several_lines_raise_no_doubt(check, table):
    assert check(table).verdict == "pass"


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ([["label", "Score (0-1)"], [1, 0.1]], ["missing-results"]),
        ([["Night"], ["conf", "label"], [0.1, 1]], ["missing-results"]),
        ([[1, 0.1], [1, 0.2]], ["missing-results"]),
        ([["label", "count"], [1, 400], [0, 12]], []),
        ([["Column", "Meaning"], ["label", "1 for a pedestrian"], ["score", "the confidence"]], []),
        ([["Threshold", 0.5], ["Rig", 3]], []),
    ],
)
def test_a_sheet_that_was_not_read_is_told_by_its_cells(check, other, expected):
    book = openpyxl.Workbook()
    for sheet, rows in ((book.active, [["label", "score"], [1, 0.9]]), (book.create_sheet("Other"), other)):
        for row in rows:
            sheet.append(row)
    book.save("t.xlsx")
    assert doubts(check(None, {"path": "t.xlsx"})) == expected
    assert doubts(check(None, {"path": "t.xlsx", "read": {"sheet": "Sheet"}})) == []


@pytest.mark.parametrize(
    ("path", "name", "content", "expected"),
    [
        ("r/*.csv", "r/NIGHT.CSV", "label,score\n1,0.1\n", ["missing-results"]),
        ("r/*.csv", "r/night.csv.gz", gzip.compress(b"label,score\n1,0.1\n", mtime=0), ["missing-results"]),
        ("r/d*.csv", "r/Dusk.csv", "label,score\n1,0.1\n", ["missing-results"]),
        ("r/day.csv", "r/day.csv.1", "1,0.1\n", ["missing-results"]),
        ("r/*.csv", "r/day.csv.sha256", "9f86d081884c7d65  day.csv\n", []),
        ("r/day.csv", "r/day.csv.bak", CLEAN, []),
    ],
)
def test_a_file_that_the_path_nearly_takes(check, write, path, name, content, expected):
    write("r/day.csv", CLEAN)
    write(name, content)
    assert doubts(check(None, {"path": path})) == expected


def test_gaps_in_a_table_of_one_column_are_unknown_outcomes(check):
    data = {"actual": True}
    assert doubts(check("score\n0.9\n\n0.8\n", data)) == ["unknown-outcome"]
    assert doubts(check("score\r\r\n0.9\r\r\n0.8\r\r\n\n", data)) == []
    pd.DataFrame({"score": [0.9, None, 0.8]}).to_excel("t.xlsx", index=False)
    assert doubts(check(None, data | {"path": "t.xlsx"})) == ["unknown-outcome"]


@pytest.mark.parametrize("path", ["t", "t/site=a", "t/**/*.parquet", "t/site=a/part-0.parquet"])
@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("t/_delta_log/0.json", "{}", "a Delta table"),
        ("t/.hoodie/hoodie.properties", "", "a Hudi table"),
        ("t/_temporary/0/part-1.parquet", "", "has died"),
        ("t/site=a/_started_12", "", "has died"),
        ("t/site=a/_committed_13", '{"added": [], "removed": ["part-0.parquet"]}', "VACUUM"),
    ],
)
def test_a_folder_whose_files_are_not_its_table_is_refused(refusal, write, path, name, content, says):
    write("t/site=a/part-0.parquet", FRAME.to_parquet())
    write(name, content)
    assert says in refusal(None, {"path": path})


def test_a_committed_write_is_read_by_a_glob_too(counts, write):
    write("t/part-0.parquet", FRAME.to_parquet())
    for name in ("_started_12", "_committed_12", "_SUCCESS"):
        write(f"t/{name}", '{"added": ["part-0.parquet"], "removed": []}')
    assert counts(None, {"path": "t/*"}) == (1, 2)


@pytest.mark.parametrize("path", ["r", "r/*/a.csv", "r/**/*.csv", "r/*/*.csv"])
def test_a_folder_that_cannot_be_read_is_an_error(refusal, write, monkeypatch, path):
    def listdir(folder, real=os.listdir):
        if Path(folder).name == "night":
            raise PermissionError(13, "Permission denied")
        return real(folder)

    write("r/day/a.csv", CLEAN)
    write("r/night/notes.md", "")
    monkeypatch.setattr(os, "listdir", listdir)
    assert "night: this folder cannot be read" in refusal(None, {"path": path})


def test_files_without_inodes_are_told_apart_by_their_paths(write, monkeypatch):
    def stat(path, real=Path.stat, **settings):
        mode, _, *rest = real(path, **settings)
        return os.stat_result((mode, 0, *rest))

    write("a.csv", "")
    write("b.csv", "")
    monkeypatch.setattr(Path, "stat", stat)
    assert len(files.find(["*.csv"], Path())) == 2
    with pytest.raises(acceptance.InputError, match="twice"):
        files.find(["a.csv", "./a.csv"], Path())


def test_a_file_that_changes_while_it_is_checked_gives_no_verdict(write):
    write("t.csv", "label,score\n400 × 1,0.1\n")
    spec = {
        "data": {
            "t": {"path": "t.csv", "correlated_by": "none", "actual": "label", "predicted": "score > 0.5"}
        },
        "requirements": [{"id": "R", "criterion": "miss_rate <= 1%"}],
    }
    with pytest.raises(acceptance.InputError, match="changed while it was being checked"):
        acceptance.check(spec, failures=lambda _: write("t.csv", "label,score\n401 × 1,0.9\n"))


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ('<?xml version="1.0"?>\n<testsuites>\n<testcase name="a"/>', "JUnit"),
        ("<annotation>\n<object/></annotation>", "Pascal VOC"),
        ('<runs a="1">\n<run/></runs>', "this is XML"),
        (b"ARROW1\0\0", "Feather"),
    ],
)
def test_a_format_that_is_not_read_is_named(refusal, content, says):
    assert says in refusal(content)


@pytest.mark.parametrize(
    ("path", "other", "expected"),
    [
        ("runs/*/results.csv", "runs/seed12/crash.log", ["missing-results"]),
        ("runs/*/results.csv", "runs/night/config.yaml", ["missing-results"]),
        ("runs/*/*.csv", "runs/night/.keep", ["missing-results"]),
        ("runs/*/results.csv", "runs/plots/recall.png", []),
        ("runs/*/res*.csv", "runs/seed12/other.csv", []),
        ("runs/**/results.csv", "runs/seed1/logs/config.yaml", []),
    ],
)
def test_the_folder_of_a_run_that_lacks_its_file(check, write, path, other, expected):
    write("runs/seed1/results.csv", CLEAN)
    for name in ("runs/seed1/config.yaml", other):
        write(name, "text")
    assert doubts(check(None, {"path": path})) == expected
