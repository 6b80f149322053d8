"""The simulated tables that the benchmarks read, and the requirements that are checked on them."""

from itertools import combinations, islice
from pathlib import Path

VALUES = {
    "lighting": ["day", "dusk", "night"],
    "weather": ["clear", "rain", "fog", "snow"],
    "road": ["city", "rural", "motorway"],
    "age": ["adult", "child"],
}
EDGES = {"distance_m": [0, 20, 40, 60, 80, 100], "speed_kmh": [0, 30, 60, 90, 130]}
SIXTY = ["lighting", "weather", "distance_m"]
VARIED = list(islice((list(c) for n in (1, 2, 3) for c in combinations([*VALUES, *EDGES], n)), 0, None, 2))[
    :20
]

# For each job, whether rows are correlated by track, and each requirement's metric and conditions.
JOBS = {
    "plain": (False, [("miss_rate", SIXTY), ("fpr", SIXTY)]),
    "tracks": (True, [("miss_rate", SIXTY), ("fpr", SIXTY)]),
    "forty": (True, [(metric, per) for per in VARIED for metric in ("miss_rate", "fpr")]),
}
FRAMES = 20  # a track


def table(folder, rows, suffix, files=1):
    """Twelve columns. Conditions belong to a track, but for the distance, which closes as it goes on."""
    import duckdb

    path = Path(folder) / (f"{rows}.{suffix}" if files == 1 else f"{rows}-in-{files}-{suffix}")
    if path.exists():
        return path

    def uniform(of, salt):
        return f"(hash({of}, {salt}) % 1000003 / 1000003)"

    choices = (
        f"{v}[1 + floor({uniform('track', n)} * {len(v)})::INT] AS {k}"
        for n, (k, v) in enumerate(VALUES.items())
    )
    query = f"""
        SELECT range AS id, range // {FRAMES} AS track, range % {FRAMES} AS frame, {", ".join(choices)},
            round(20 + 80 * {uniform("track", 11)} - frame, 2) AS distance_m,
            round(130 * {uniform("track", 12)}, 1) AS speed_kmh,
            CASE WHEN {uniform("track", 13)} < 0.6 THEN 'pedestrian' ELSE 'other' END AS truth,
            round(CASE WHEN (truth = 'pedestrian') = ({uniform("id", 14)} > 0.004) THEN 0.51 ELSE 0 END
                + 0.48 * {uniform("id", 15)}, 6) AS score,
            round({uniform("id", 16)} - {uniform("id", 17)}, 4) AS error_m
        FROM range(%d, %d)""".replace("% ", "%% ")
    partial = path.with_name("partial-" + path.name)
    if files > 1:
        partial.mkdir(exist_ok=True)
    for n in range(files):
        target = partial if files == 1 else partial / f"{n:05}.{suffix}"
        duckdb.sql(f"COPY ({query % (rows * n // files, rows * (n + 1) // files)}) TO '{target}'")
    return partial.rename(path)


def data_set(path, *, tracks):
    return {
        "path": str(path),
        **({"correlated_by": "track", "largest_cluster": FRAMES} if tracks else {"correlated_by": "none"}),
        "actual": "truth == 'pedestrian'",
        "predicted": "score >= 0.5",
        "conditions": {**VALUES, **{name: {"edges": edges} for name, edges in EDGES.items()}},
    }


def requirement_file(path, job):
    tracks, asked = JOBS[job]
    listed = [
        {"id": f"R{n}", "criterion": f"{metric} <= 1%", "per": per} for n, (metric, per) in enumerate(asked)
    ]
    return {"data": {"objects": data_set(path, tracks=tracks)}, "requirements": listed}
