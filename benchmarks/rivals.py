"""What a user would run instead. Each prints every requirement's events and trials by slice, as JSON.

python benchmarks/rivals.py pandas|polars|duckdb|fairlearn JOB TABLE
"""

import json
import sys

from jobs import EDGES, JOBS


def frame(path, tracks, asked):
    """Only the needed columns are read."""
    import pandas as pd

    names = sorted({"truth", "score", *(name for _, per in asked for name in per), *["track"] * tracks})
    rows = pd.read_csv(path, usecols=names) if path.endswith(".csv") else pd.read_parquet(path, columns=names)
    for name in EDGES.keys() & names:
        rows[name] = pd.cut(rows[name], [*EDGES[name][:-1], float("inf")], right=False)
    rows["actual"], rows["predicted"] = rows.truth == "pedestrian", rows.score >= 0.5
    return rows


def with_pandas(path, tracks, asked):
    from scipy import stats

    rows = frame(path, tracks, asked)
    rows["wrong"] = rows.actual != rows.predicted
    trials = {"miss_rate": rows[rows.actual], "fpr": rows[~rows.actual]}
    for metric, per in asked:
        sums = trials[metric].groupby(per + ["track"] * tracks, observed=True).wrong.agg(y="sum", m="size")
        if tracks:
            sums = sums.assign(yy=sums.y**2, ym=sums.y * sums.m, mm=sums.m**2).groupby(per, observed=True)
            sums, largest = sums.sum(), sums.m.max()
            p = (sums.y + largest) / (sums.m + largest)
            squares = sums.yy - 2 * p * sums.ym + p**2 * sums.mm + (largest * (1 - p)) ** 2
            n = p * (1 - p) * (sums.m + largest) ** 2 / squares
            sums["upper"] = stats.beta.ppf(0.95, n * p, n * (1 - p))
        else:
            sums["upper"] = stats.beta.ppf(0.95, sums.y + 1, sums.m - sums.y)
        yield sums[["y", "m"]].to_numpy().tolist()


def with_polars(path, tracks, asked):
    """One lazy query for each set of conditions, with no checks, no bounds and no report."""
    import polars as pl

    rows = pl.scan_csv(path) if path.endswith(".csv") else pl.scan_parquet(path)
    actual = (pl.col("truth") == "pedestrian").alias("actual")
    wrong, queries = (actual != (pl.col("score") >= 0.5)).alias("y"), {}
    for per in {tuple(per) for _, per in asked}:
        bins = [
            pl.sum_horizontal(pl.col(name) >= edge for edge in EDGES[name][1:-1]).alias(name)
            if name in EDGES
            else name
            for name in per
        ]
        sums = rows.group_by(actual, *bins, *["track"] * tracks).agg(wrong.sum(), m=pl.len())
        queries[per] = sums.group_by("actual", *per).agg(pl.sum("y", "m")).select("actual", "y", "m")
    tables = dict(zip(queries, pl.collect_all(queries.values()), strict=True))
    for metric, per in asked:
        yield [[y, m] for actual, y, m in tables[tuple(per)].rows() if actual == (metric == "miss_rate")]


def with_duckdb(path, tracks, asked):
    """One bare query for each set of conditions: no checks, no bounds and no report."""
    import duckdb

    found = {}
    for per in {tuple(per) for _, per in asked}:
        bins = (" + ".join(f"({c} >= {e})::INT" for e in EDGES[c][1:-1]) if c in EDGES else c for c in per)
        wrong = "sum(((truth = 'pedestrian') <> (score >= 0.5))::INT)"
        query = (
            f"SELECT truth = 'pedestrian' AS a, {wrong}, count(*) FROM '{path}' GROUP BY a, {', '.join(bins)}"
        )
        found[per] = duckdb.sql(query).fetchall()
    for metric, per in asked:
        yield [[y, m] for actual, y, m in found[tuple(per)] if actual == (metric == "miss_rate")]


def with_fairlearn(path, tracks, asked):
    """Its two rates and no bounds. The counts follow from the rates."""
    from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate

    rows, per = frame(path, tracks, asked), asked[0][1]
    metrics = {"miss_rate": false_negative_rate, "fpr": false_positive_rate}
    rates = MetricFrame(
        metrics=metrics, y_true=rows.actual, y_pred=rows.predicted, sensitive_features=rows[per]
    )
    for metric, _ in asked:
        trials = rows[rows.actual == (metric == "miss_rate")].groupby(per, observed=True).size()
        yield [[round(rates.by_group[metric][name] * m), m] for name, m in trials.items()]


if __name__ == "__main__":
    rival, job, path = sys.argv[1:]
    print(json.dumps([sorted(counts) for counts in globals()[f"with_{rival}"](path, *JOBS[job])]))
