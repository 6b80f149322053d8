"""Times every command and its Python call, on a small and a large simulated table."""

import sys

import jobs
from timing import ACCEPTANCE, header, once, options, row, saved, table, timed

# The Python call is timed on its second run, when all that it imports is loaded.
CALL = """
import time, acceptance
{setup}
for _ in range(2):
    start = time.perf_counter()
    acceptance.{call}
print(time.perf_counter() - start)
"""
SIZES = (10_000, 10_000_000)


def start_up(given):
    commands = {
        "--help": ["--help"],
        "bound": ["bound", "3/1000"],
        "plan": ["plan", "miss_rate <= 1%", "--expect", "0.5%"],
        "schema": ["schema"],
        "selftest": ["selftest"],
    }
    base = [sys.executable, "-c", "import scipy.special"]
    scipy, *others = timed([base, *([*ACCEPTANCE, *each] for each in commands.values())], given.repeats + 2)
    header("command", "time and memory", f"times `import scipy.special` ({scipy.seconds:.2f} s)")
    for name, found in zip(commands, others, strict=True):
        row(f"`{name}`", found, f"{found.seconds / scipy.seconds:.1f}")


def of_size(folder, rows):
    """For each job, its arguments, its Python call and what that needs beforehand."""
    path = table(folder, rows, "parquet")
    file = str(saved(folder, f"commands-{rows}", jobs.requirement_file(path, "plain")))
    stored, html = str(folder / f"commands-{rows}.json"), folder / "report.html"
    once([*ACCEPTANCE, "check", file, "--json", stored])
    frame = f"import pandas; frame = pandas.read_parquet({str(path)!r})"
    return {
        "`check --html`": (["check", file, "--html", html], f"check({file!r}).to_html()", ""),
        "`check` on a DataFrame": (None, f"check({file!r}, {{'objects': frame}})", frame),
        "`check --failures`": (
            ["check", file, "--failures", folder / "failures.csv"],
            f"check({file!r}, failures={str(folder / 'failures.csv')!r})",
            "",
        ),
        "`verify`": (["verify", stored, "--requirements", file], f"verify({stored!r}, {file!r})", ""),
        "`report`": (["report", stored, "--html", html], f"read_result({stored!r}).to_html()", ""),
        "`plan FILE`": (["plan", file], f"plan({file!r})", ""),
        "`threshold`": (["threshold", file], f"threshold({file!r})", ""),
        "`explore`": (["explore", file], f"explore({file!r})", ""),
        "`init`": (["init", path, "--output", "-"], None, ""),
        "`lint`": (["lint", file], None, ""),
    }


def on_data(given):
    sizes = [of_size(given.folder, rows) for rows in SIZES]
    header("job", *(f"{rows:,} rows, {way}" for rows in SIZES for way in ("command", "Python")))
    for name in sizes[0]:
        cells = []
        for arguments, call, setup in (each[name] for each in sizes):
            command = arguments and timed([[*ACCEPTANCE, *arguments]], given.repeats)[0]
            python = call and once([sys.executable, "-c", CALL.format(call=call, setup=setup)]).output
            cells += [
                f"{command.seconds:.2f} s" if command else "",
                f"{float(python):.2f} s" if python else "",
            ]
        row(name, *cells)


def explore(given):
    header("10M rows of", "`check --html`", "`explore`", "times as long")
    for suffix in ("parquet", "csv"):
        file = saved(
            given.folder, "explored", jobs.requirement_file(table(given.folder, SIZES[-1], suffix), "plain")
        )
        commands = (["check", file, "--html", given.folder / "report.html"], ["explore", file])
        checked, explored = timed([[*ACCEPTANCE, *each] for each in commands], given.repeats)
        row(suffix, checked, explored, f"{explored.seconds / checked.seconds:.1f}")


if __name__ == "__main__":
    parts = {"start-up": start_up, "on-data": on_data, "explore": explore}
    given = options(__doc__, parts)
    for part in given.parts:
        parts[part](given)
