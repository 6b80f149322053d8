import json
import os
import shutil
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
import yaml
from command_line import REQUIREMENTS, WAIVER, run, write_table

import acceptance

pytestmark = pytest.mark.usefixtures("release")


def store(*arguments):
    run("check", "release.yaml", "--json", "r.json", *arguments)


def differences(*arguments):
    outcome = run("verify", "r.json", "--json", "-", *arguments)
    found = {
        each["where"]: (each["stored"], each["now"]) for each in json.loads(outcome.stdout)["differences"]
    }
    assert outcome.exit_code == (1 if found else 0)
    return found


@pytest.mark.parametrize("arguments", [[], ["--only", "R2"], ["--data", "t=other.csv"], ["--label", "a=1"]])
def test_unchanged_inputs_agree_whatever_the_verdict(arguments):
    write_table(misses=30)
    write_table(fog=5, path="other.csv")
    store(*arguments)
    outcome = run("verify", "r.json")
    assert outcome.exit_code == 0
    assert outcome.stdout.splitlines()[-1].startswith("AGREES")


def test_changed_data_are_named_with_the_counts_and_verdicts_that_follow():
    store()
    write_table(misses=30)
    found = differences()
    assert next(iter(found)) == "data[t].files[t.csv].sha256"
    assert found["requirements[R1].slices[sky=fog].events"] == (0, 30)
    assert found["verdict"] == ("pass", "fail")
    assert not any("sky=clear" in where for where in found)


def test_a_change_that_alters_no_number_still_differs():
    store()
    Path("release.yaml").write_text(REQUIREMENTS + "# a remark\n")
    assert list(differences()) == ["requirement file.sha256"]


def test_data_that_are_gone_differ():
    store()
    os.remove("t.csv")
    assert differences()["data[t].files[t.csv].sha256"][1] == "(absent)"


def test_a_file_that_has_joined_a_glob_differs():
    Path("release.yaml").write_text(REQUIREMENTS.replace("t.csv", "t*.csv"))
    store()
    write_table(fog=7, path="t2.csv")
    assert differences()["data[t].files[t2.csv]"] == ("(absent)", "(present)")


@pytest.mark.parametrize(
    ("edit", "where"),
    [
        (lambda r: r.update(verdict="pass"), "verdict"),
        (lambda r: r.update(gate="open"), "gate"),
        (lambda r: r["requirements"].pop(0), "requirements[R1]"),
        (lambda r: r["requirements"][0]["slices"].pop(), "requirements[R1].slices[sky=fog]"),
        (
            lambda r: r["requirements"][0]["slices"][1].update(upper=0.009),
            "requirements[R1].slices[sky=fog].upper",
        ),
        (
            lambda r: r["requirements"][0]["slices"][1].update(waived=True),
            "requirements[R1].slices[sky=fog].waived",
        ),
    ],
)
def test_an_edited_result_differs_just_where_it_was_edited(edit, where):
    write_table(fog=5)
    store()
    stored = json.loads(Path("r.json").read_text())
    edit(stored)
    Path("r.json").write_text(json.dumps(stored))
    assert list(differences()) == [where]


def test_an_archive_verifies_from_any_folder(monkeypatch, tmp_path, tmp_path_factory):
    run("check", "release.yaml", "--json", "out/r.json")
    archive = shutil.copytree(tmp_path, tmp_path_factory.mktemp("elsewhere") / "archive")
    write_table(misses=30)
    assert run("verify", str(archive / "out/r.json")).exit_code == 0


def test_inputs_that_have_moved_are_known_by_their_hash():
    write_table(misses=3)
    store()
    os.mkdir("old")
    os.rename("release.yaml", "old/spec.yaml")
    os.rename("t.csv", "old/run7.csv")
    assert "--requirements" in run("verify", "r.json").stderr
    assert differences("--requirements", "old/spec.yaml", "--data", "t=old/run7.csv") == {}


def test_a_waiver_that_has_expired_since_is_the_only_difference(monkeypatch):
    write_table(fog=5)
    Path("release.yaml").write_text(REQUIREMENTS + WAIVER)
    store()
    assert differences() == {}
    for module in ("checking.waivers", "results.stored", "checking.verification"):
        monkeypatch.setattr(f"acceptance.{module}.today", lambda: date(2100, 1, 1))
    outcome = run("verify", "r.json")
    assert outcome.exit_code == 1
    assert "has expired since, on 2099-01-01" in outcome.stdout
    assert "every number agree" in outcome.stdout


def test_python_verifies_requirements_and_data_that_were_never_files():
    requirements, frame = yaml.safe_load(REQUIREMENTS), pd.read_csv("t.csv")
    acceptance.check(requirements, {"t": frame}).to_json("r.json")
    assert acceptance.verify("r.json", requirements, {"t": frame}).agrees
    assert not acceptance.verify("r.json", requirements, {"t": frame[1:]}).agrees


def store_edited(release, edit=lambda requirement: None, *, as_first_release=False):
    write_table(fog=5)
    store()
    stored = json.loads(Path("r.json").read_text())
    stored["provenance"]["versions"]["acceptance"] = release
    if as_first_release:
        for key in ("resolved_file", "about", "goals", "signers"):
            del stored[key]
        for requirement in stored["requirements"]:
            requirement.update(assumptions=[], warnings=["Mind the fog."])
            del requirement["definition"], requirement["doubts"], requirement["advisory"]
            for each in requirement["slices"]:
                del each["guarantee"], each["limit"]
    edit(stored["requirements"][0])
    Path("r.json").write_text(json.dumps(stored))


def reworded(old, new):
    return lambda requirement: requirement.update(claim=requirement["claim"].replace(old, new))


def test_a_result_agrees_that_the_first_release_worded_otherwise_and_with_fewer_fields():
    store_edited("0.1.0", reworded("the miss rate", "miss_rate"), as_first_release=True)
    assert differences() == {}
    restated = [difference.where for difference in acceptance.verify("r.json").restated]
    assert {"requirements[R1].claim", "requirements[R1].slices[sky=fog].guarantee"} <= set(restated)
    said = run("verify", "r.json").stdout
    assert "words it differently" in said
    assert "requirements[R1].claim now reads: With 95% confidence, the miss rate is at most 1%" in said


def test_another_release_is_no_excuse_for_another_bound():
    store_edited("0.1.0", lambda r: r["slices"][1].update(upper=0.009), as_first_release=True)
    assert list(differences()) == ["requirements[R1].slices[sky=fog].upper"]


def test_a_bound_that_a_later_release_replaced_is_named_as_the_cause():
    store_edited("0.1.0", lambda r: r["slices"][1].update(method="worst-cluster"), as_first_release=True)
    assert "worst-cluster is now clopper-pearson" in run("verify", "r.json").stdout


@pytest.mark.parametrize("as_first_release", [False, True])
@pytest.mark.parametrize("claimed", ["0.1.0", "9.9", acceptance.__version__])
def test_a_rewritten_claim_differs_whatever_release_the_result_claims(claimed, as_first_release):
    store_edited(claimed, reworded("at most 1%", "at most 0.1%"), as_first_release=as_first_release)
    assert "requirements[R1].claim" in differences()


@pytest.mark.parametrize(
    ("edit", "where"),
    [
        (lambda r: r["definition"].update(predicted="score >= 0.9"), "definition.predicted"),
        (lambda r: r.pop("definition"), "definition"),
        (lambda r: r.update(warnings=["All is well."]), "warnings[0]"),
        (reworded("the miss rate", "the false alarm rate"), "claim"),
    ],
)
def test_definitions_and_sentences_are_compared_whatever_release_the_result_claims(edit, where):
    store_edited("0.1.0", edit)
    assert list(differences()) == [f"requirements[R1].{where}"]


@pytest.mark.parametrize("as_first_release", [False, True])
def test_an_accepted_doubt_cannot_be_taken_out_by_claiming_another_release(as_first_release):
    accepting = "miss_rate <= 0.5, accept: {bare-limit: half is meant}"
    Path("release.yaml").write_text(REQUIREMENTS.replace("miss_rate <= 1%", accepting))
    store_edited("0.1.0", lambda r: r.pop("doubts", None), as_first_release=as_first_release)
    assert [where.removesuffix("[0]") for where in differences()] == ["requirements[R1].doubts"]
