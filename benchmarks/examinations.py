"""Times a check of 10M rows with and without the examinations that raise doubts."""

import time
from contextlib import ExitStack
from unittest.mock import patch

import jobs
from timing import header, options, row, table

import acceptance

# What the examinations add: the fingerprints in the scan, and the queries after it.
WITHOUT = {
    "acceptance.tables.scan._fingerprints": ["0 AS fingerprint", "NULL::BIGINT AS sampled"],
    "acceptance.counting.examiner.Examiner.doubts": [],
}


def cpu_seconds(requirement_file, *, examined):
    with ExitStack() as stack:
        for name, value in () if examined else WITHOUT.items():
            stack.enter_context(patch(name, return_value=value))
        start = time.process_time()
        acceptance.check(requirement_file)
        return time.process_time() - start


if __name__ == "__main__":
    given = options(__doc__, ["parquet", "csv"])
    header("job", "CPU seconds without", "with", "added")
    for suffix in given.parts:
        for job in ("plain", "tracks"):
            file = jobs.requirement_file(table(given.folder, 10_000_000, suffix), job)
            runs = [[cpu_seconds(file, examined=e) for e in (False, True)] for _ in range(given.repeats)]
            without, examined = map(min, zip(*runs, strict=True))
            row(f"{suffix}, {job}", f"{without:.2f}", f"{examined:.2f}", f"{examined / without - 1:.0%}")
