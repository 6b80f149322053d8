"""Times checks on the sorts of cell that tables have besides plain numbers, against the gate's own table."""

import subprocess
import sys

import jobs
from gate import check
from timing import header, options, row, table, timed

ROWS = 1_000_000
# Simulated. One row in 300 is a miss.
TABLE = f"""
import duckdb, sys
duckdb.sql(f'''COPY (SELECT 'image_' || range AS id,
    ['car', 'Truck', 'traffic light', 'bus', 'van', 'cyclist', 'dog'][1 + (hash(range, 1) % 7)::INT] AS truth,
    if(hash(range, 2) % 300 = 0, 'other', truth) AS answer, if(answer = truth, 'yes', 'no') AS seen,
    strftime(TIMESTAMP '2024-01-01' + to_seconds(range * 20), '%Y-%m-%dT%H:%M:%S.%gZ') AS iso,
    strftime(TIMESTAMP '2024-01-01' + to_seconds(range * 20), '%d.%m.%Y %H:%M') AS dotted
    FROM range({ROWS})) TO '{{sys.argv[1]}}' ''')
"""
JOBS = {
    "an outcome of yes or no": {},
    "two columns of classes, compared": {"predicted": "answer == truth"},
    "a `where` on times such as 2024-03-01T18:30:00.250Z": {"where": "iso >= '2024-03-01'"},
    "a `where` on times such as 01.03.2024 18:30": {"where": "dotted >= '2024-03-01'"},
}


def cells(given):
    path = given.folder / "cells.csv"
    subprocess.run([sys.executable, "-c", TABLE, path], check=True)
    plain = check(given.folder, jobs.requirement_file(table(given.folder, ROWS, "csv"), "plain"))
    header("1M rows of CSV with", "acceptance", "times the gate's table")
    for name, keys in JOBS.items():
        data = {
            "path": str(path),
            "correlated_by": "none",
            "key": "id",
            "actual": "true",
            "predicted": "seen",
        }
        file = {"data": {"rows": data | keys}, "requirements": [{"id": "R1", "criterion": "miss_rate <= 1%"}]}
        ours, usual = timed([check(given.folder, file), plain], given.repeats)
        row(name, ours, f"{ours.seconds / usual.seconds:.1f}")


if __name__ == "__main__":
    cells(options(__doc__, {"cells": cells}))
