"""A small release in the working directory, and ways to run the command on it."""

import os
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from acceptance.cli import commands

COMMAND = [sys.executable, "-m", "acceptance"]
REQUIREMENTS = """\
title: Release 2.4
data:
  t:
    path: t.csv
    correlated_by: none
    actual: label == 1
    predicted: score >= 0.5
    conditions: {sky: [clear, fog]}
requirements:
  - {id: R1, criterion: miss_rate <= 1%, per: sky}
  - {id: R2, criterion: recall >= 90%}
"""
WAIVER = """\
waivers:
  - {requirement: R1, slice: {sky: fog}, reason: off in fog, approved_by: safety board, expires: 2099-01-01}
"""
REPORTS = {"html": "r.html", "json": "r.json", "junit": "r.xml", "markdown": "r.md"}
EVERY_REPORT = [word for name, path in REPORTS.items() for word in (f"--{name}", path)]


def write_table(fog=400, misses=0, path="t.csv"):
    """400 detections in clear air, and `fog` rows in fog, of which the first `misses` are missed."""
    rows = [
        "label,score,sky",
        *["1,0.9,clear"] * 400,
        *["1,0.1,fog"] * misses,
        *["1,0.9,fog"] * (fog - misses),
    ]
    Path(path).write_text("\n".join(rows) + "\n")


def enter_release(folder, monkeypatch):
    """A release that passes."""
    monkeypatch.chdir(folder)
    Path("release.yaml").write_text(REQUIREMENTS)
    write_table()


def run(*arguments):
    return CliRunner().invoke(commands, arguments, prog_name="acceptance")


def run_apart(*arguments, env=None, **settings):
    """In a process of its own, for what depends on real streams."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | settings
    return subprocess.run([*COMMAND, *arguments], env=os.environ | (env or {}), timeout=60, **streams)
