import json
from pathlib import Path

import pandas as pd
import pytest
import yaml
from command_line import REQUIREMENTS, WAIVER, run, write_table
from requirement_files import file_with, refusal

import acceptance

pytestmark = pytest.mark.usefixtures("release")

GOALS = "goals: {SG-1: No collision, SG-2: No needless braking}\n"


def with_goals(first="[SG-1]", second="[sg-1, SG-2]", more=""):
    traced = REQUIREMENTS.replace("R1,", f"R1, traces: {first},").replace("R2,", f"R2, traces: {second},")
    Path("release.yaml").write_text(traced + GOALS + more)


def rolled_up(result):
    return {goal.id: (goal.verdict, goal.requirements, goal.waived) for goal in result.goals}


def test_a_goal_has_the_worst_verdict_of_its_requirements():
    with_goals()
    write_table(misses=30)
    assert rolled_up(acceptance.check("release.yaml")) == {
        "SG-1": ("fail", ["R1", "R2"], False),
        "SG-2": ("pass", ["R2"], False),
    }


def test_a_goal_that_nothing_traces_to_closes_the_gate():
    with_goals(second="[SG-1]")
    outcome = run("check", "release.yaml", "--json", "r.json")
    stored = json.loads(Path("r.json").read_text())
    assert (outcome.exit_code, stored["verdict"], stored["gate"]) == (3, "inconclusive", "closed")
    assert "SG-2" in outcome.stdout
    assert "no requirement traces to the goal SG-2" in run("lint", "release.yaml").output
    assert run("report", "r.json").exit_code == run("verify", "r.json").exit_code == 0


def test_a_waiver_opens_the_gate_but_does_not_meet_the_goal():
    with_goals(more=WAIVER)
    write_table(fog=5)
    result = acceptance.check("release.yaml")
    assert (result.gate, rolled_up(result)["SG-1"]) == ("open", ("inconclusive", ["R1", "R2"], True))


def test_a_partial_run_meets_no_goal_that_rests_on_an_unchecked_requirement():
    with_goals()
    result = acceptance.check("release.yaml", only="R2")
    assert (result.gate, [goal.verdict for goal in result.goals]) == ("open", ["inconclusive", "pass"])


def test_a_trace_must_name_a_goal_once_there_are_goals():
    message = refusal(file_with(requirement="traces: [SG-11]", top=GOALS))
    assert "R1: traces: 'SG-11' is not under 'goals'. Did you mean 'SG-1'?" in message


def test_a_result_says_what_was_counted_and_holds_the_file():
    text = REQUIREMENTS.replace("path: t.csv", "path: t.csv\n    row: frame\n    where: sky != 'hail'")
    text = text.replace("fog]}", "fog, hail]}").replace("R1,", "R1, about: {ASIL: B},")
    Path("release.yaml").write_text(text + "about: {system: AEB 2.40}\nsigners: assessor\n")
    stored = json.loads(run("check", "release.yaml", "--json", "-").stdout)
    assert stored["requirements"][0]["definition"] == {
        "data": "t",
        "row": "frame",
        "formula": "fn / (tp + fn)",
        "actual": "label == 1",
        "predicted": "score >= 0.5",
        "filters": ["sky != 'hail'"],
        "exceptions": [],
        "conditions": {"sky": {"reads": "sky", "values": ["clear", "fog", "hail"]}},
    }
    assert (stored["about"], stored["signers"]) == ({"system": "AEB 2.40"}, ["assessor"])
    assert (stored["requirements"][0]["about"], stored["data"][0]["row"]) == ({"ASIL": "B"}, "frame")
    assert stored["resolved_file"] == yaml.load(Path("release.yaml").read_text(), yaml.BaseLoader)


@pytest.mark.parametrize(
    ("criterion", "formula"),
    [
        ("stops <= 2 per 100 km", "sum(n) / sum(metres / 1000)"),
        ("late <= 5%", "sum(n > 0) / sum(metres > 0)"),
        ("p90(n) <= 3", "p90(n)"),
    ],
)
def test_a_metric_of_the_file_has_its_own_formula(criterion, formula):
    metrics = {"stops": {"events": "n"}, "late": {"events": "n > 0", "trials": "metres > 0"}}
    data = {"correlated_by": "none", "metrics": metrics, "exposure": {"km": "metres / 1000"}}
    file = {"data": {"d": data}, "requirements": [{"id": "A", "criterion": criterion}]}
    result = acceptance.check(file, {"d": pd.DataFrame({"n": [0, 1], "metres": [5, 7]})})
    assert result.requirements[0].definition.formula == formula
