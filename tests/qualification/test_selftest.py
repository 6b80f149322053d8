"""`acceptance selftest` passes on a sound installation, and fails on a damaged one."""

import json
import math

import pytest
from click.testing import CliRunner

import acceptance
from acceptance.cli import commands
from acceptance.kinds import prevalence, proportion, rate, rule
from acceptance.qualification import cases, selftest
from acceptance.qualification.measuring import measure
from acceptance.qualification.scenarios import independent
from acceptance.stats import auc, comparison
from acceptance.stats.bounds import Bounds
from acceptance.stats.gamma_sums import GammaRatio
from acceptance.verdict import Verdict


@pytest.fixture
def few_scenarios(monkeypatch):
    monkeypatch.setattr(cases, "CASES", cases.CASES[:3])
    chosen = [scenario for scenario in independent.scenarios() if scenario.method == "Clopper-Pearson"]
    monkeypatch.setattr(selftest, "measurements", lambda full: (measure(one, 1, 0.95) for one in chosen))


def run(folder):
    page, data = folder / "record.html", folder / "record.json"
    done = CliRunner().invoke(commands, ["selftest", "--html", str(page), "--json", str(data)])
    return done, page.read_text(encoding="utf-8"), json.loads(data.read_text())


def narrow(monkeypatch, module, name, factor=0.999):
    real = getattr(module, name)

    def damaged(*args, **named):
        found = real(*args, **named)
        return Bounds(found.lower / factor, found.upper * factor)

    monkeypatch.setattr(module, name, damaged)


def test_a_sound_installation_passes_and_the_record_names_its_versions(tmp_path):
    done, page, record = run(tmp_path)
    assert (done.exit_code, record["passed"], record["full"]) == (0, True, False)
    assert {case["found"][0] for case in record["cases"]} == {"pass", "fail", "inconclusive"}
    assert {"acceptance", "python", "scipy", "numpy", "duckdb"} <= record["versions"].keys()
    for shown in (done.output, page):
        assert "SELF-TEST PASSED" in shown
        assert all(f"{name} {version}" in shown for name, version in record["versions"].items())
        assert all(one["method"] in shown for one in record["measurements"])


@pytest.mark.usefixtures("few_scenarios")
def test_a_bound_that_is_a_little_too_narrow_fails_every_part(tmp_path, monkeypatch):
    narrow(monkeypatch, proportion, "clopper_pearson", 0.99)
    done, page, record = run(tmp_path)
    assert (done.exit_code, record["passed"]) == (1, False)
    assert not any(all(one["ok"] for one in record[part]) for part in ("references", "cases", "measurements"))
    assert "SELF-TEST FAILED" in done.output
    assert "15 in 148, two-sided 95%: expected 0.0578, 0.1617, found 0.058" in done.output
    assert "298 clean trials: expected inconclusive, 3" in page


@pytest.mark.parametrize(
    ("module", "name", "case"),
    [
        (rate, "garwood", "16 events"),
        (proportion, "sequential_proportion", "a sequential test"),
        (rate, "sequential_rate", "a sequential test of a rate"),
        (comparison, "ratio", "a ratio of miss rates"),
        (comparison, "rate_ratio", "a ratio of rates"),
        (auc, "auc_bounds", "six perfectly ranked"),
        (prevalence, "predictive_bounds", "precision"),
    ],
)
def test_damage_of_one_in_a_thousand_to_any_bound_is_noticed(monkeypatch, module, name, case):
    monkeypatch.setattr(cases, "CASES", [one for one in cases.CASES if one.name.startswith(case)])
    narrow(monkeypatch, module, name)
    assert not next(cases.cases()).ok


@pytest.mark.parametrize("case", ["a miss in every track", "the same in bursts", "a mix", "4 newly missed"])
def test_damage_of_one_in_a_thousand_to_gaffkes_bound_is_noticed(monkeypatch, case):
    monkeypatch.setattr(cases, "CASES", [one for one in cases.CASES if one.name.startswith(case)])
    real = GammaRatio.quantile
    monkeypatch.setattr(GammaRatio, "quantile", lambda *args: real(*args) * 0.999)
    assert not next(cases.cases()).ok


@pytest.mark.usefixtures("few_scenarios")
def test_a_rule_that_passes_everything_fails_in_python_too(monkeypatch):
    monkeypatch.setattr(rule, "decide", lambda *_: Verdict.PASS)
    found = acceptance.selftest()
    assert not found
    assert "SELF-TEST FAILED" in str(found)
    assert "passes 100.0% and fails 0.00%; neither may exceed 5.00%" in found.to_html()


@pytest.mark.usefixtures("few_scenarios")
@pytest.mark.parametrize("factor", [math.nan, math.inf, "text"])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_bound_that_raises_or_is_no_number_still_leaves_a_record(tmp_path, monkeypatch, factor):
    narrow(monkeypatch, proportion, "clopper_pearson", factor)
    done, page, record = run(tmp_path)
    assert (done.exit_code, record["passed"]) == (1, False)
    assert "SELF-TEST FAILED" in page
