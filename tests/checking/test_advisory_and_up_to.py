"""What may fail without closing the gate: advisory requirements, and slices waived up to a point."""

from xml.etree import ElementTree

import pytest

import acceptance

TABLE = "label,score\n352 × 1,0.9\n48 × 1,0.1\n"  # a miss rate of 12%
DATA = {"t": {"path": "t.csv", "correlated_by": "none", "actual": "label == 1", "predicted": "score >= 0.5"}}
BINDING = {"id": "MUST", "criterion": "miss_rate <= 20%"}
ADVISORY = {"id": "NICE", "criterion": "miss_rate <= 1%", "advisory": True}


@pytest.fixture(autouse=True)
def table(write):
    write("t.csv", TABLE)


def test_an_advisory_failure_is_shown_and_holds_nothing_back():
    result = acceptance.check({"data": DATA, "requirements": [BINDING, ADVISORY]})
    assert (result.verdict, result.gate, result.exit_code, result["NICE"].verdict) == (
        "pass",
        "open",
        0,
        "fail",
    )
    assert "NICE is not met, but only advisory" in " ".join(str(result).split())
    assert "only advisory" in str(acceptance.lint({"data": DATA, "requirements": [ADVISORY]})).replace(
        "\n  ", " "
    )
    junit = ElementTree.fromstring(result.to_junit())
    assert (len(junit.findall(".//failure")), len(junit.findall(".//skipped"))) == (0, 1)
    result.to_json("result.json")
    assert acceptance.read_result("result.json").exit_code == 0


def test_advisory_requirements_alone_open_no_gate_and_serve_no_goal():
    met = BINDING | {"id": "MET", "advisory": True, "traces": "SG-1"}
    assert acceptance.check({"data": DATA, "requirements": [met]}).exit_code == 3
    with_goal = {"data": DATA, "goals": {"SG-1": "no collision"}, "requirements": [met, BINDING]}
    assert acceptance.check(with_goal).gate == "closed"


def waived(criterion, up_to):
    waiver = {"requirement": "R", "covers": "fail", "up_to": up_to}
    waiver |= {"reason": "a pilot", "approved_by": "the board", "expires": "2999-01-01"}
    return {"data": DATA, "requirements": [{"id": "R", "criterion": criterion}], "waivers": [waiver]}


@pytest.mark.parametrize(
    ("criterion", "enough", "too_little"),
    [("miss_rate <= 1%", "12%", "11.9%"), ("recall >= 99%", "88%", "88.1%"), ("p5(score) >= 0.5", 0.1, 0.2)],
)
def test_a_waiver_excuses_an_estimate_up_to_its_own_limit(criterion, enough, too_little):
    results = [acceptance.check(waived(criterion, up_to)) for up_to in (enough, too_little)]
    assert [(r.exit_code, r.waivers[0].status) for r in results] == [(0, "applied"), (1, "exceeded")]
    assert f"up to {too_little}" in " ".join(str(results[1]).split())


@pytest.mark.parametrize(
    ("up_to", "said"), [("12", "Did you mean 12%"), ("0.5", "0.5 means 50%"), ("x", "number")]
)
def test_an_unclear_up_to_is_refused(up_to, said):
    with pytest.raises(acceptance.InputError, match=said):
        acceptance.check(waived("miss_rate <= 1%", up_to))


def test_lint_warns_of_a_waiver_for_a_failure_of_any_size():
    (warning,) = acceptance.lint(waived("miss_rate <= 1%", None)).warnings
    assert "up_to" in warning
