import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from command_line import EVERY_REPORT, REPORTS, REQUIREMENTS, run, write_table

import acceptance

pytestmark = pytest.mark.usefixtures("release")


def test_python_and_the_command_write_the_same_bytes(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    write_table(misses=30)
    run("check", "release.yaml", *EVERY_REPORT, "--failures", "f.csv")
    result = acceptance.check("release.yaml", failures="g.csv")
    for name, path in REPORTS.items():
        assert getattr(result, f"to_{name}")().encode() == Path(path).read_bytes()
    assert Path("g.csv").read_text() == Path("f.csv").read_text()


def test_a_mapping_and_a_data_frame_give_the_files_slices():
    write_table(misses=3)
    in_memory = acceptance.check(yaml.safe_load(REQUIREMENTS), data={"t": pd.read_csv("t.csv")})
    assert in_memory.to_frame().equals(acceptance.check("release.yaml").to_frame())
    assert "written in Python" in in_memory.to_html()


def test_the_frame_has_a_row_for_each_slice_and_a_column_for_each_condition():
    write_table(fog=0)
    frame = acceptance.check("release.yaml").to_frame()
    assert frame[["requirement", "sky", "verdict", "trials"]].fillna("").values.tolist() == [
        ["R1", "clear", "pass", 400],
        ["R1", "fog", "inconclusive", 0],
        ["R2", "", "pass", 400],
    ]
    assert frame["upper"][0] == pytest.approx(1 - 0.05 ** (1 / 400))


def test_a_result_is_true_only_if_the_gate_is_open():
    assert acceptance.check("release.yaml")
    write_table(fog=5)
    assert not acceptance.check("release.yaml")


def test_a_result_shows_its_verdict_at_a_prompt_and_in_a_notebook():
    result = acceptance.check(Path("release.yaml"), only="R2")
    assert all("PASS (partial run)" in view for view in (repr(result), str(result), result._repr_html_()))


def test_a_result_can_be_stored_and_sent_to_another_process():
    result = acceptance.check("release.yaml")
    result.to_json("out/r.json")
    assert acceptance.read_result("out/r.json").to_html() == result.to_html()
    assert pickle.loads(pickle.dumps(result)) == result


def test_no_method_writes_over_an_input():
    with pytest.raises(acceptance.InputError, match="this is an input"):
        acceptance.check("release.yaml").to_html("t.csv")
    with pytest.raises(acceptance.InputError, match="this is an input"):
        acceptance.check("release.yaml", failures="t.csv")


def test_a_data_frame_needs_its_name_only_among_several_data_sets():
    write_table(misses=3)
    frame, spec = pd.read_csv("t.csv"), yaml.safe_load(REQUIREMENTS)
    result = acceptance.check(spec, frame)
    assert result.to_frame().equals(acceptance.check("release.yaml").to_frame())
    result.to_json("result.json")
    assert acceptance.verify("result.json", spec, frame).agrees
    spec["data"]["other"] = {"path": "t.csv"}
    with pytest.raises(acceptance.InputError, match="by its name"):
        acceptance.check(spec, frame)


def test_a_requirement_is_found_by_its_id(check):
    result = check("label,score\n400 × 1,0.9\n", whole=True)
    assert result["R1"] is result.requirements[0]
    assert ("r1" in result, "R2" in result) == (True, False)
    with pytest.raises(KeyError, match="R1"):
        result["R2"]


def test_all_failing_rows_come_as_a_data_frame():
    frame = pd.DataFrame({"hit": [n % 3 > 0 for n in range(90)], "line": ["a", "b"] * 45})
    data = {"correlated_by": "none", "actual": True, "predicted": "hit", "conditions": {"line": "seen"}}
    spec = {"data": {"t": data}, "requirements": [{"id": "R", "criterion": "recall >= 50%", "per": "line"}]}
    rows = acceptance.failing_rows(spec, frame)
    assert list(rows.line - 1) == list(frame.index[~frame.hit])
    assert list(rows["slice.line"]) == list(frame.line[~frame.hit])
    assert acceptance.failing_rows(spec, frame[frame.hit]).empty


def test_lint_takes_a_path_or_a_mapping():
    of_path, of_mapping = acceptance.lint(Path("release.yaml"), yaml.safe_load(REQUIREMENTS)).files
    assert of_path.requirements == of_mapping.requirements != []


def test_every_public_name_exists():
    assert all(getattr(acceptance, name) for name in acceptance.__all__)
    assert {"check", "lint", "plan"} <= set(dir(acceptance))


@pytest.mark.parametrize("take", [acceptance.check, acceptance.plan])
def test_only_takes_a_generator_a_number_or_none(take):
    requirements = yaml.safe_load(REQUIREMENTS)
    requirements["requirements"][1]["id"] = 2
    counts = [len(take(requirements, only=only).requirements) for only in (iter(["R1"]), 2, [2], None)]
    assert counts == [1, 1, 1, 2]


def test_sides_from_a_data_frame_can_be_stored():
    acceptance.bound(3, 1000, sides=np.int64(2)).to_json("b.json")
    assert '"sides": 2' in Path("b.json").read_text()
    assert '"sides": 2' in acceptance.plan("miss_rate <= 1%", sides=np.int64(2)).to_json()


def test_a_harm_without_its_unit_is_bad_input():
    with pytest.raises(acceptance.InputError, match="1e-8 per h"):
        acceptance.plan("brakes", harm=1e-8)


@pytest.mark.parametrize("function", ["check", "explore", "threshold", "plan"])
def test_none_for_only_takes_every_requirement(function, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    call = getattr(acceptance, function)
    assert call("release.yaml", only=None).to_json() == call("release.yaml").to_json()
