"""Times a draw from a pool beside its check, and the plans for it."""

import subprocess
import sys
import time

from timing import ACCEPTANCE, header, options, row, saved, timed

ROWS = 10_000_000
# Simulated: 0.5% misses, and a flag that catches 80% of them and marks 2% of the rows.
TABLE = f"""
import duckdb, sys
duckdb.sql(f'''COPY (SELECT range AS id, hash(id, 1) % 1000 < 5 AS miss,
    hash(id, 2) % 1000 < if(miss, 800, 16) AS odd, 0.5 + hash(id, 3) % 1000000 / 1e6 AS ratio
    FROM range({ROWS})) TO '{{sys.argv[1]}}' ''')
"""
SAMPLE = {"flagged": "odd", "one_in": 5, "seed": "a", "catches": "80%"}
DESIGNS = {
    "plain": {"key": "id"},
    "sample": {"key": "id", "sample": SAMPLE},
    "weight": {"weight": "ratio", "largest_weight": 1.5},
}


def requirement_file(design, path, **requirement):
    data = {"path": str(path), "correlated_by": "none", "metrics": {"lost": {"events": "miss"}}}
    return {
        "data": {"pool": data | DESIGNS[design]},
        "requirements": [{"id": "R1", "criterion": "lost <= 1%", **requirement}],
    }


def draw(given):
    pool = given.folder / "pool.parquet"
    if not pool.exists():
        partial = pool.with_name(f"partial-{pool.name}")
        subprocess.run([sys.executable, "-c", TABLE, partial], check=True)
        partial.rename(pool)
    files = {name: saved(given.folder, f"pool-{name}", requirement_file(name, pool)) for name in DESIGNS}
    commands = [[*ACCEPTANCE, "sample", files["sample"], "--csv", given.folder / "to-label.csv"]]
    commands += [[*ACCEPTANCE, "check", file] for file in files.values()]
    header("sample", "check with a key", "check with sample", "check with weight")
    for _ in range(given.repeats):
        (given.folder / "pool-sample.pool.draw").unlink(
            missing_ok=True
        )  # so that each draw writes its record
        row(*timed(commands, 1))


def plans(given):
    import acceptance

    header("plan", "CPU")
    for design in ("sample", "weight"):
        for method in ("auto", "sequential"):
            file = requirement_file(design, given.folder / "absent.csv", expect="0.5%", method=method)
            seconds = []
            for _ in range(given.repeats + 1):
                start = time.process_time()
                acceptance.plan(file).to_dict()
                seconds.append(time.process_time() - start)
            row(f"{design}, {method}", f"{min(seconds) * 1000:.0f} ms")


if __name__ == "__main__":
    parts = {"draw": draw, "plans": plans}
    given = options(__doc__, parts)
    for part in given.parts:
        parts[part](given)
