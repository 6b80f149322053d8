"""What all commands share: help, completion, streams, and the ways to end."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import REQUIREMENTS, run, run_apart, write_table

from acceptance.cli import COMMANDS, progress
from acceptance.errors import InternalError

pytestmark = pytest.mark.usefixtures("release")


def imported_by(*arguments):
    lines = run_apart(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.decode().splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_has_an_example(command):
    outcome = run(command, "--help")
    assert outcome.exit_code == 0
    assert f"acceptance {command}" in outcome.stdout.partition("Example")[2]


def test_help_imports_nothing_heavy():
    assert not imported_by("--help") & {"numpy", "pydantic", "duckdb", "rich", "jinja2"}


def test_bound_imports_no_query_engine():
    modules = imported_by("bound", "3/1000")
    assert "numpy" in modules
    assert not modules & {"pydantic", "sqlglot", "duckdb", "pandas", "scipy.stats"}


def test_a_plain_check_with_a_report_imports_no_library_that_it_can_do_without():
    modules = imported_by("check", "release.yaml", "--html", "r.html")
    assert "jinja2" in modules
    assert not modules & {"pandas", "scipy.stats", "sqlglot"}


def test_parts_of_numpy_that_scipy_only_touches_are_not_loaded_but_still_work():
    assert not imported_by("bound", "3/1000") & {"numpy.f2py.crackfortran", "unittest"}
    code = (
        "from acceptance.cli.process import tune_for_one_command; tune_for_one_command(); "
        "import scipy.special, numpy as np; print(np.polynomial.Polynomial([1, 2])(3))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "7.0"


@pytest.mark.parametrize(
    ("typed", "offered"), [("che", "plain,check"), ("check --ju", "plain,--junit"), ("check rel", "file,rel")]
)
def test_the_shell_completes_commands_options_and_files(typed, offered):
    words = {"COMP_WORDS": f"acceptance {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert run_apart(env={"_ACCEPTANCE_COMPLETE": "bash_complete", **words}).stdout.decode().split() == [
        offered
    ]


def test_a_misspelled_command_gets_the_nearest_one():
    outcome = run("chek")
    assert outcome.exit_code == 2
    assert "'check'" in outcome.stderr


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "cp437"])
def test_output_survives_a_console_that_is_not_utf_8(encoding):
    Path("release.yaml").write_text(REQUIREMENTS.replace("Release", "夜").replace("<=", "≤"), "utf-8")
    done = run_apart("check", "release.yaml", env={"PYTHONIOENCODING": encoding})
    assert (done.returncode, done.stderr) == (0, b"")
    assert r"\u591c 2.4" in done.stdout.decode(encoding)


def test_a_report_on_standard_output_is_utf_8_whatever_the_console():
    done = run_apart("check", "release.yaml", "--markdown", "-", env={"PYTHONIOENCODING": "cp1252"})
    assert "✅ PASS" in done.stdout.decode("utf-8")


def test_a_reader_that_stops_early_does_not_change_the_exit_code():
    write_table(fog=5)
    reader, writer = os.pipe()
    os.close(reader)
    done = run_apart("check", "release.yaml", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (3, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full to stand for a full disk")
def test_a_full_disk_under_standard_output_is_one_line():
    with open("/dev/full", "w") as full:
        done = run_apart("bound", "3/1000", stdout=full)
    assert done.returncode == 2
    assert done.stderr == b"cannot write to standard output: No space left on device.\n"


@pytest.mark.parametrize(
    ("error", "code", "said"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 2, "The disk is full"),
        (OSError(errno.EIO, "Input/output error", "t.csv"), 2, "t.csv: Input/output error."),
        (MemoryError(), 4, "The memory ran out"),
        (InternalError("a bound is not a number."), 4, "Internal error: a bound"),
        (KeyError("two\nlines"), 4, "Internal error: KeyError"),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_a_mishap_is_one_line_and_never_a_verdicts_exit_code(error, code, said, monkeypatch):
    def break_down(*arguments, **settings):
        raise error

    monkeypatch.setattr("acceptance.api.check.evaluate", break_down)
    outcome = run("check", "release.yaml")
    (line,) = outcome.stderr.strip().splitlines()
    assert (outcome.exit_code, outcome.stdout) == (code, "")
    assert line.startswith(said)


def test_there_is_no_progress_bar_in_a_log():
    with progress.progress_bar() as advance:
        assert advance is None


@pytest.mark.parametrize(("quiet_seconds", "shown"), [(0, True), (60, False)])
def test_a_terminal_gets_a_progress_bar_for_a_long_read_only(quiet_seconds, shown):
    pty = pytest.importorskip("pty")
    script = (
        f"from acceptance.cli import progress; progress.QUIET_SECONDS = {quiet_seconds}\n"
        "with progress.progress_bar() as advance: advance('objects', 0.5)\n"
        "print('done')"
    )
    ours, theirs = pty.openpty()
    subprocess.run(
        [sys.executable, "-c", script], stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    screen = b""
    while b"done" not in screen:
        screen += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert (b"Reading objects" in screen) == (b"50%" in screen) == shown


def test_a_margin_can_be_read_on_an_ascii_console():
    done = run_apart("plan", "recall >= 95%", "--margin", "1%", env={"PYTHONIOENCODING": "ascii"})
    assert b"an interval of +/- 1%" in done.stdout
