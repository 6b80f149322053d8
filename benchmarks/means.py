"""Times a mean over 10M distinct values beside a proportion on the same rows."""

import subprocess
import sys

import jobs
from timing import ACCEPTANCE, header, options, row, saved, table, timed

CASES = [("one slice", False, []), ("60 slices", False, jobs.SIXTY), ("500,000 tracks", True, [])]


def with_distinct_values(folder):
    """The usual table rounds its errors, so a little is added to each."""
    path, source = folder / "distinct-values.parquet", table(folder, 10_000_000, "parquet")
    query = f"COPY (SELECT * REPLACE (error_m + id * 1e-11 AS error_m) FROM '{source}') TO '{path}'"
    if not path.exists():
        subprocess.run([sys.executable, "-c", f"import duckdb; duckdb.sql({query!r})"], check=True)
    return path


def means(given):
    path = with_distinct_values(given.folder)
    header("10M rows of Parquet", "a proportion", "a mean", "times as long")
    for name, tracks, per in CASES:
        data = jobs.data_set(path, tracks=tracks) | {"metrics": {"far": {"events": "error_m > 0.9"}}}
        asked = {
            "share": {"criterion": "far <= 1%"},
            "mean": {"criterion": "mean(error_m) <= 0.1", "range": [-2, 2]},
        }
        files = [
            saved(
                given.folder,
                kind,
                {"data": {"objects": data}, "requirements": [{"id": "R", "per": per, **keys}]},
            )
            for kind, keys in asked.items()
        ]
        share, mean = timed([[*ACCEPTANCE, "check", file] for file in files], given.repeats)
        row(name, share, mean, f"{mean.seconds / share.seconds:.2f}")


if __name__ == "__main__":
    means(options(__doc__, ["means"]))
