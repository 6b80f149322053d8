import csv
import json
from pathlib import Path

import pytest
from command_line import EVERY_REPORT, REPORTS, REQUIREMENTS, WAIVER, run, write_table

pytestmark = pytest.mark.usefixtures("release")


@pytest.mark.parametrize(
    ("table", "code", "word"), [({}, 0, "PASS"), ({"misses": 30}, 1, "FAIL"), ({"fog": 5}, 3, "INCONCLUSIVE")]
)
def test_each_verdict_has_its_exit_code_and_every_report(table, code, word):
    write_table(**table)
    outcome = run("check", "release.yaml", *EVERY_REPORT)
    assert (outcome.exit_code, outcome.stderr) == (code, "")
    assert outcome.stdout.splitlines()[-1].startswith(word + ":")
    assert json.loads(Path("r.json").read_text())["verdict"] == word.lower()
    assert all(f"{word}: " in Path(path).read_text("utf-8") for path in ("r.html", "r.xml", "r.md"))


@pytest.mark.parametrize("name", REPORTS)
def test_a_dash_gives_standard_output_to_that_report_alone(name, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    run("check", "release.yaml", *EVERY_REPORT)
    assert run("check", "release.yaml", f"--{name}", "-").stdout_bytes == Path(REPORTS[name]).read_bytes()


def test_a_waiver_opens_the_gate_and_leaves_the_verdict():
    write_table(fog=5)
    Path("release.yaml").write_text(REQUIREMENTS + WAIVER)
    outcome = run("check", "release.yaml", "--json", "-")
    found = json.loads(outcome.stdout)
    assert (outcome.exit_code, found["verdict"], found["gate"]) == (0, "inconclusive", "open")


def test_only_makes_the_run_partial():
    write_table(fog=5)
    outcome = run("check", "release.yaml", "--only", "R2", "--json", "-")
    found = json.loads(outcome.stdout)
    assert (outcome.exit_code, found["partial"], found["not_checked"]) == (0, True, ["R1"])


def test_data_stands_in_for_the_files_own_path():
    write_table(misses=30, path="other.csv")
    assert run("check", "release.yaml", "--data", "t=other.csv").exit_code == 1


def test_failures_holds_every_failing_row_by_its_line():
    write_table(misses=150)
    run("check", "release.yaml", "--only", "R1", "--failures", "f.csv")
    rows = list(csv.DictReader(Path("f.csv").read_text().splitlines()))
    assert [int(row["line"]) for row in rows] == list(range(402, 552))
    assert {(row["requirement"], row["slice"], row["score"]) for row in rows} == {("R1", "sky=fog", "0.1")}


def test_a_run_without_failures_leaves_none_from_the_run_before():
    write_table(misses=3)
    run("check", "release.yaml", "--failures", "f.csv")
    write_table()
    run("check", "release.yaml", "--failures", "f.csv")
    assert Path("f.csv").read_text() == "requirement,file,line,slice\n"


def test_markup_and_formulas_in_the_inputs_stay_text_in_every_output():
    value = "=A1<i>{{x}}|\x1b[2J"
    Path("t.csv").write_text(f"label,score,sky\n1,0.1,{value}\n")
    Path("release.yaml").write_text(REQUIREMENTS.replace("R1", '"@R<i>"'))
    view = run("check", "release.yaml", *EVERY_REPORT, "--failures", "f.csv").stdout
    pages = [Path(path).read_text("utf-8") for path in ("r.html", "r.xml", "r.md")]
    assert all("&lt;i&gt;" in page and "@R<i>" not in page and "A1<i>" not in page for page in pages)
    assert "\x1b" not in "".join([view, *pages, Path("f.csv").read_text()])
    assert "\n'@R<i>,t.csv,2," in Path("f.csv").read_text()
    assert {"sky": value} in [
        s["slice"] for s in json.loads(Path("r.json").read_text())["requirements"][0]["slices"]
    ]


def test_the_report_does_not_grow_with_the_rows():
    sizes = []
    for rows in (1_000, 100_000):
        write_table(fog=rows, misses=rows // 2)
        sizes.append(len(run("check", "release.yaml", "--html", "-").stdout))
    assert sizes[1] < sizes[0] + 500


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--only", "R9"], "R9"),
        (["--data", "u=t.csv"], "'u'"),
        (["--data", "t.csv"], "NAME=PATH"),
        (["--label", "build"], "NAME=VALUE"),
        (["--label", "a=1", "--label", "a=2"], "given twice"),
        (["--html", "--json"], "give a path"),
        (["--html", "-", "--json", "-"], "cannot share standard output"),
        (["--html", "r", "--json", "./r"], "name one file"),
        (["--html", "."], "this is a folder"),
        (["--html", "t.csv/r.html"], "cannot write it"),
    ],
)
def test_bad_usage_is_explained_and_exits_with_2(arguments, said):
    outcome = run("check", "release.yaml", *arguments)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert said in outcome.stderr
