import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from acceptance import plan
from acceptance.cli import commands

EXAMPLES = sorted((Path(__file__).parents[2] / "requirements").glob("*.yaml"))
FILE = """
title: "<script>alert(1)</script> [bold]"
data:
  t:
    path: t.csv
    correlated_by: none
    actual: "true"
    predicted: not miss
    conditions: {light: ["<b>day", "night\\e[31m"]}
requirements:
  - {id: R1, criterion: miss_rate <= 1%, per: light, expect: 0.5%}
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("r.yaml").write_text(FILE)
    return lambda *args: CliRunner().invoke(commands, ["plan", *args])


def test_the_terminal_gives_the_size_with_its_chance(run):
    done = run("miss_rate <= 1%", "--expect", "0.5%")
    assert done.exit_code == 0
    for said in ("1,941 trials with at most 12 failures", "81.9%", "from 2,185 trials", "one-sided at 95%"):
        assert said in done.stdout


def test_a_size_is_shown_rounded_up(run):
    assert "29,958 km without an event" in run("brakes <= 1 per 10,000 km").stdout  # 29,957.3


def test_json_on_standard_output_stands_alone(run):
    found = json.loads(run("recall >= 99%", "--allow", "1", "--json", "-").stdout)
    assert (found["format"], found["trials"], found["allowed"]) == (1, 473, 1)


def test_long_tables_are_cut_unless_all_are_asked_for(run):
    args = "miss_rate <= 1%", "--expect", "0.6%", "--sequential"
    assert "more rows" in run(*args).stdout and "more rows" not in run(*args, "--all").stdout


def test_a_file_takes_its_confidence_from_itself(run):
    assert run("r.yaml").exit_code == 0
    done = run("r.yaml", "--confidence", "95%")
    assert done.exit_code == 2 and "in the file" in done.stderr


def test_a_plan_never_overwrites_its_inputs(run):
    Path("t.csv").write_text("light,miss\n<b>day,0\n")
    for name in ("r.yaml", "t.csv"):
        before = Path(name).read_text()
        assert run("r.yaml", "--html", name).exit_code == 2
        assert Path(name).read_text() == before


def test_users_text_stays_text(run):
    Path("t.csv").write_text("light,miss\n<b>day,0\n")
    done = run("r.yaml", "--html", "plan.html")
    assert "\x1b" not in done.stdout and "[bold]" in done.stdout
    for page in (Path("plan.html").read_text(), plan("r.yaml")._repr_html_()):
        assert "<script>" not in page and "<b>day" not in page and "&lt;b&gt;day" in page


@pytest.mark.parametrize(
    ("criterion", "options", "charts"),
    [
        ("miss_rate <= 1%", {}, 2),
        ("recall >= 99%", {"expect": "99.5%"}, 2),
        ("auc >= 0.9", {"margin": 0.02}, 2),
        ("b <= 1e-9 per h", {"expect": "0.9e-9 per h"}, 2),
        ("b >= 1 per km", {"expect": "1.5 per km", "sequential": True}, 4),
        ("miss_rate <= 1%", {"expect": 0, "sequential": True}, 3),
    ],
)
def test_the_page_has_its_charts(criterion, options, charts):
    page = plan(criterion, **options).to_html()
    assert page.count('<figure class="chart">') == charts
    assert "operating characteristic" in page and not re.search(r"\b(nan|inf)\b", page)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_every_example_is_planned_in_every_format(path):
    found = plan(path)
    assert len(found.to_frame()) == json.loads(found.to_json())["slice_count"] > 0
    for requirement in found.requirements:
        assert requirement["id"] in str(found) and requirement["id"] in found._repr_html_()
    assert '<figure class="chart">' in found.to_html()


def test_the_frame_of_a_criterion_starts_with_the_planned_test():
    first = plan("miss_rate <= 1%", expect="0.5%").to_frame().iloc[0]
    assert (first.planned, first.trials, first.allowed) == (True, 1941, 12)


def test_a_criterion_is_planned_without_the_heavy_libraries():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "acceptance", "plan", "miss_rate <= 1%"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert not re.search(r"\| +(pydantic|sqlglot|duckdb|pandas|jinja2|scipy\.stats)\n", done.stderr)
