"""Times the whole gate, with hashing and the HTML report, beside what a user would run instead."""

import json
import sys

import jobs
from timing import ACCEPTANCE, HERE, header, options, row, saved, table, timed

M = 1_000_000
RACES = [
    ("10,000 rows of CSV", "plain", 10_000, "csv", ["pandas", "polars", "duckdb", "fairlearn"]),
    ("1M rows of CSV", "plain", M, "csv", ["pandas", "polars", "duckdb", "fairlearn"]),
    ("10M rows of Parquet", "plain", 10 * M, "parquet", ["pandas", "polars", "duckdb"]),
    ("10M rows of CSV", "plain", 10 * M, "csv", ["pandas", "polars", "duckdb"]),
    (
        "10M rows of Parquet, 40 requirements, 500,000 tracks",
        "forty",
        10 * M,
        "parquet",
        ["pandas", "polars"],
    ),
]


def check(folder, requirement_file, *more):
    path = saved(folder, f"job-{abs(hash(json.dumps(requirement_file)))}", requirement_file)
    return [*ACCEPTANCE, "check", path, "--html", folder / "report.html", "--json", "-", *more]


def counts(output):
    requirements = json.loads(output)["requirements"]
    return [
        sorted([s["events"], s["trials"]] for s in each["slices"] if s["trials"]) for each in requirements
    ]


def rivals(given):
    header("job", "acceptance", "rival", "its time and memory", "times as fast", "share of its memory")
    for name, job, rows, suffix, names in RACES:
        path = table(given.folder, rows, suffix)
        others = [[sys.executable, HERE / "rivals.py", rival, job, path] for rival in names]
        ours, *theirs = timed([check(given.folder, jobs.requirement_file(path, job)), *others], given.repeats)
        for rival, other in zip(names, theirs, strict=True):
            if json.loads(other.output) != counts(ours.output):
                sys.exit(f"{name}: {rival} gives other counts.")
            row(
                name,
                ours,
                rival,
                other,
                f"{other.seconds / ours.seconds:.1f}",
                f"{ours.mebibytes / other.mebibytes:.0%}",
            )


UNTIDY = {
    "an empty line": lambda top, rest: top + b"\n" + rest,
    "a title": lambda top, rest: b"Simulated run\n\n" + top + rest,
    "mixed line ends": lambda top, rest: top + rest.replace(b"\n", b"\r\n"),
    "a quoted line break in a third of the rows": lambda *halves: b"".join(halves).replace(
        b",rural,", b',"rural\n",'
    ),
    "the header again": lambda top, rest: top + top[: top.index(b"\n") + 1] + rest,
    "rows of empty cells": lambda top, rest: top + rest + b",,,,,,,,,,,\n" * 5,
}


def untidy(given):
    header("1M rows of CSV with", "acceptance", "times the clean file's time", "times as fast as pandas")
    clean, path = table(given.folder, M, "csv"), given.folder / "untidy.csv"
    for name, spoilt in UNTIDY.items():
        with clean.open("rb") as rows:
            path.write_bytes(spoilt(rows.read(clean.stat().st_size // 2) + rows.readline(), rows.read()))
        # pandas gets the clean file where it would fail, or count wrongly.
        readable = clean if name in ("a title", "the header again", "rows of empty cells") else path
        pandas = [sys.executable, HERE / "rivals.py", "pandas", "plain", readable]
        checks = [check(given.folder, jobs.requirement_file(each, "plain")) for each in (path, clean)]
        ours, tidy, theirs = timed([*checks, pandas], given.repeats)
        if counts(ours.output) != counts(tidy.output):
            sys.exit(f"With {name}, the counts differ.")
        row(
            name,
            f"{ours.seconds:.2f} s",
            f"{ours.seconds / tidy.seconds:.2f}",
            f"{theirs.seconds / ours.seconds:.1f}",
        )


def growth(given, name, small, large, *more):
    one, other = timed([check(given.folder, each, *more) for each in (small, large)], given.repeats)
    row(name, one, other, f"{other.seconds / one.seconds:.1f}")


def of_kind(path, data, **requirement):
    own = jobs.data_set(path, tracks="correlated_by" not in data) | data
    sets = {"objects": own} | (
        {"old": own | {"predicted": "score >= 0.52"}} if "baseline" in requirement else {}
    )
    asked = {"id": "R", "data": "objects", "criterion": "miss_rate <= 1%", "per": jobs.SIXTY}
    return {"data": sets, "requirements": [asked | requirement]}


def scale(given):
    header("job", "a tenth of the size", "the full size", "times as long")
    paths = [table(given.folder, rows, "parquet") for rows in (M, 10 * M)]
    pairs = {"baseline": "old", "criterion": "miss_rate <= baseline + 0.1%"}
    for name, data, asked in (
        ("windows on 10M rows", {"order": "frame"}, {"window": "2 of 5"}),
        ("pairs on 10M rows", {"key": "id", "correlated_by": "none"}, pairs),
        ("a quantile on 10M rows in tracks", {}, {"criterion": "p99(abs(error_m)) <= 0.95"}),
    ):
        growth(given, name, *(of_kind(path, data, **asked) for path in paths))
    for suffix in ("csv", "parquet"):
        folders = [table(given.folder, 1000 * files, suffix, files) for files in (100, 1000)]
        growth(
            given, f"1,000 small {suffix} files", *(jobs.requirement_file(each, "plain") for each in folders)
        )
    grids = [
        {"correlated_by": "none", "conditions": {"part": {"value": f"id % {n}", "values": "seen"}}}
        for n in (10**4, 10**5)
    ]
    growth(given, "100,000 slices", *(of_kind(paths[0], each, per="part") for each in grids))
    # A report works out slices with the same figures only once, and those of a rate nearly all differ.
    driven, rate = {"exposure": {"km": "abs(error_m)"}}, "misses <= 1 per km"
    rates = (of_kind(paths[0], each | driven, per="part", criterion=rate) for each in grids)
    growth(given, "100,000 slices of a rate, with figures that differ", *rates)
    grids = [{"conditions": {"part": {"value": f"track % {n}", "values": "seen"}}} for n in (10**3, 10**4)]
    growth(given, "10,000 slices of tracks", *(of_kind(paths[0], each, per="part") for each in grids))
    small = jobs.requirement_file(table(given.folder, 10_000, "csv"), "plain")
    many = [
        {"id": f"R{n}", "criterion": f"miss_rate <= {1 + n / 1000}%", "per": jobs.VARIED[n % 6]}
        for n in range(3000)
    ]
    growth(given, "3,000 requirements", *(small | {"requirements": many[:n]} for n in (300, 3000)))


def fleet(given):
    header("job", "a tenth of the size", "the full size", "times as long")
    files = [
        jobs.requirement_file(table(given.folder, rows, "parquet"), "tracks") for rows in (10 * M, 100 * M)
    ]
    growth(given, "100M rows of Parquet, 5M tracks, `--memory 1500MB`", *files, "--memory", "1500MB")


def spark(given):
    """It needs the extra `spark`, and so runs only when it is named."""
    command = check(given.folder, jobs.requirement_file(table(given.folder, 10 * M, "parquet"), "tracks"))
    ours, theirs = timed([command, [*command, "--engine", "spark"]], given.repeats)
    if counts(ours.output) != counts(theirs.output):
        sys.exit("Spark gives other counts.")
    header("job", "DuckDB", "Spark, on this machine")
    row("10M rows of Parquet, 500,000 tracks", f"{ours.seconds:.1f} s", f"{theirs.seconds:.1f} s")


if __name__ == "__main__":
    parts = {"rivals": rivals, "untidy": untidy, "scale": scale, "fleet": fleet}
    given = options(__doc__, parts)
    for part in given.parts:
        (parts | {"spark": spark})[part](given)
