"""Outputs appear whole or not at all, spare the inputs, and never outlive their run."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from command_line import COMMAND, EVERY_REPORT, REQUIREMENTS, run, run_apart, write_table

pytestmark = pytest.mark.usefixtures("release")

INPUTS = ["release.yaml", "t.csv"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs links, pipes and signals")


def files():
    return sorted(os.listdir())


@pytest.fixture
def earlier_pass():
    assert run("check", "release.yaml", *EVERY_REPORT).exit_code == 0
    assert len(files()) == 6


@pytest.mark.parametrize("option", ["--html", "--json", "--junit", "--markdown", "--failures"])
@pytest.mark.parametrize("path", INPUTS)
def test_an_output_is_never_written_over_an_input(option, path):
    before = Path(path).read_bytes()
    outcome = run("check", "release.yaml", option, f"./{path}")
    assert (outcome.exit_code, Path(path).read_bytes()) == (2, before)
    assert "this is an input" in outcome.stderr


@posix_only
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_an_input_is_that_input(link):
    link("t.csv", "r.html")
    assert run("check", "release.yaml", "--html", "r.html").exit_code == 2


def test_a_file_that_data_stands_in_for_is_spared_too():
    write_table(path="other.csv")
    assert run("check", "release.yaml", "--data", "t=other.csv", "--html", "t.csv").exit_code == 2


def test_data_that_begin_like_a_result_are_not_taken_for_one():
    Path("t.jsonl").write_text('{"format": 1, "label": 1, "score": 0.9, "sky": "fog"}\n')
    Path("release.yaml").write_text(REQUIREMENTS.replace("t.csv", "t.jsonl"))
    assert run("check", "release.yaml", "--json", "t.jsonl").exit_code == 2
    assert Path("t.jsonl").exists()


@pytest.mark.parametrize(
    "arguments",
    [["release.yaml", "--data", "t=no.csv"], ["no.yaml"], ["release.yaml", "--no-such-option"], []],
)
def test_after_an_error_no_earlier_report_is_left(arguments, earlier_pass):
    assert run("check", *arguments, *EVERY_REPORT).exit_code == 2
    assert files() == INPUTS


def test_an_error_leaves_a_file_that_is_somebody_elses():
    Path("r.html").write_text("<!DOCTYPE html><title>Notes</title>")
    assert run("check", "no.yaml", "--html", "r.html").exit_code == 2
    assert "Notes" in Path("r.html").read_text()


def test_asking_for_help_removes_nothing(earlier_pass):
    run("check", "release.yaml", *EVERY_REPORT, "--help")
    assert len(files()) == 6


@posix_only
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_after_an_interrupt_no_earlier_report_is_left(name, code, earlier_pass):
    os.mkfifo("slow.yaml")
    running = subprocess.Popen([*COMMAND, "check", "slow.yaml", *EVERY_REPORT], stderr=subprocess.PIPE)
    with open("slow.yaml", "w"):  # opens once the check is reading it
        running.send_signal(getattr(signal, name))
        said = running.communicate(timeout=30)[1]
    assert (running.returncode, files()) == (code, ["release.yaml", "slow.yaml", "t.csv"])
    assert b"Traceback" not in said


def test_a_disk_that_fills_leaves_no_report_and_no_scrap(earlier_pass):
    resource = pytest.importorskip("resource")
    small = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000))  # noqa: E731
    done = run_apart(
        "check", "release.yaml", *EVERY_REPORT, preexec_fn=small, env={"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert (done.returncode, done.stdout, files()) == (2, b"", INPUTS)
    assert done.stderr.decode().splitlines() == [
        "r.html: cannot write it: File too large. Check the path and the free space."
    ]


def test_reports_appear_together_or_not_at_all(monkeypatch):
    monkeypatch.setattr("acceptance.formats.check.markdown.result_markdown", lambda result: 1 / 0)
    assert run("check", "release.yaml", *EVERY_REPORT).exit_code == 4
    assert files() == INPUTS


def test_a_missing_folder_is_made():
    run("check", "release.yaml", "--html", "out/new/r.html")
    assert os.listdir("out/new") == ["r.html"]
