import json
import re
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner
from requirement_files import file_with

from acceptance.cli import commands

ROOT = Path(__file__).parents[2]


@pytest.fixture
def lint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*texts, options=()):
        for n, text in enumerate(texts):
            Path(f"r{n}.yaml").write_text(text, encoding="utf-8")
        return CliRunner().invoke(commands, ["lint", *(f"r{n}.yaml" for n in range(len(texts))), *options])

    return run


def test_a_requirement_is_restated_with_its_least_evidence_and_no_data(lint):
    result = lint(file_with(requirement="per: light"))
    assert result.exit_code == 0
    assert "With 95% confidence, the miss rate is at most 1% for each light." in result.output
    assert "299 trials without a failure, in each of 2 slices" in result.output  # ln 0.05 / ln 0.99 = 298.07


def test_the_json_says_the_same(lint):
    text = file_with(
        "exposure: {km: km}\nconditions: {road: seen}", "criterion: misses <= 1 per 10,000 km\nper: road"
    )
    (file,) = json.loads(lint(text, options=["--json", "-"]).stdout)["files"]
    (requirement,) = file["requirements"]
    assert (requirement["least_evidence"], requirement["slices"]) == ("29,958 km without an event", None)


def test_per_on_an_undeclared_condition_is_an_error_among_the_others(lint):
    result = lint(
        file_with(requirement="per: lighting", top="confidence: 95"), file_with(requirement="per: a, b")
    )
    first, second, third = result.output.splitlines()
    assert result.exit_code == 2
    assert first.startswith("r0.yaml:11: R1: 't' has no condition 'lighting'. Did you mean 'light'?")
    assert second.startswith("r0.yaml:12: confidence")
    assert third.startswith("r1.yaml:11:")
    assert "per: [a, b]" in third


@pytest.mark.parametrize(
    ("waiver", "says"),
    [
        ("requirement: R2, expires: 2999-01-01", "names no requirement"),
        ("requirement: R1, slice: {light: day}, expires: 2999-01-01", "matches no slice"),
        ("requirement: R1, expires: 2020-01-01", "expired on 2020-01-01"),
    ],
)
def test_a_waiver_that_cannot_apply_is_pointed_out(lint, waiver, says):
    result = lint(file_with(top=f"waivers: [{{{waiver}, reason: off in fog, approved_by: safety board}}]"))
    assert result.exit_code == 0
    assert re.search(f"Warning: r0.yaml:11: .*{says}", result.output)


@pytest.mark.parametrize(("value", "warned"), [("nihgt", True), ("NIGHT", False), ("(empty)", False)])
def test_a_waiver_for_a_value_that_is_not_declared_is_pointed_out(lint, value, warned):
    waiver = f"requirement: R1, slice: {{light: {value}}}, expires: 2999-01-01"
    waiver += ", reason: a pilot, approved_by: board"
    result = lint(file_with(requirement="per: light", top=f"waivers: [{{{waiver}}}]"))
    assert result.exit_code == 0
    assert ("does not declare. Did you mean 'night'?" in result.output) == warned
    assert ("Warning" in result.output) == warned


def test_a_title_cannot_steer_the_terminal(lint):
    assert "\x1b" not in lint(file_with(requirement='title: "\\e[2J[red]"'), options=[]).output


def test_every_kind_of_requirement_can_be_restated(lint):
    result = lint((ROOT / "tests" / "spec" / "format-1.yaml").read_text(encoding="utf-8"))
    assert "no errors in 10 requirements" in result.output


def test_the_pre_commit_hook_takes_the_examples_and_passes_them():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    files = [p for p in (ROOT / "requirements").rglob("*") if re.search(hook["files"], p.as_posix())]
    assert sorted(files) == sorted((ROOT / "requirements").glob("*.yaml"))
    assert CliRunner().invoke(commands, [*hook["entry"].split()[1:], *map(str, files)]).exit_code == 0
