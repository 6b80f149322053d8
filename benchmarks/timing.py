"""Times whole processes. Rivals take turns, so that a busy machine slows them alike."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

HERE = Path(__file__).parent
ACCEPTANCE = [Path(sys.executable).with_name("acceptance")]  # the command, as users run it


@dataclass(frozen=True)
class Timing:
    seconds: float
    mebibytes: float
    output: str

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.mebibytes:,.0f} MiB"


def options(description, parts):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", help=f"some of: {', '.join(parts)}")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=HERE.parent / "build" / "bench", help="for the tables")
    given = parser.parse_args()
    given.folder = given.folder.resolve()
    given.folder.mkdir(parents=True, exist_ok=True)
    given.parts = given.parts or list(parts)
    return given


def table(folder, *shape):
    """Made in a process of its own, since a child's peak memory starts from its parent's."""
    code = f"import jobs; print(jobs.table({str(folder)!r}, *{shape!r}))"
    return Path(subprocess.check_output([sys.executable, "-c", code], cwd=HERE, text=True).splitlines()[-1])


def saved(folder, name, requirement_file):
    path = folder / f"{name}.yaml"
    path.write_text(json.dumps(requirement_file))
    return path


def once(command):
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if child.returncode not in (0, 1, 3):
            sys.exit(f"{command} exited with {child.returncode}")
        output.seek(0)
        return Timing(
            seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), output.read()
        )


def timed(commands, repeats):
    """The median time and peak memory of each command."""
    runs = zip(*([once(command) for command in commands] for _ in range(repeats)), strict=True)
    return [
        Timing(median(r.seconds for r in own), median(r.mebibytes for r in own), own[-1].output)
        for own in runs
    ]


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
