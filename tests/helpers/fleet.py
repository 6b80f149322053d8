"""A simulated release in untidy Parquet, with one requirement of each kind, for comparing the engines."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

REQUIREMENTS = """\
data:
  frames: &frames
    path: new
    correlated_by: track
    order: frame
    key: [track, frame]
    actual: truth == 'pedestrian'
    predicted: score >= 0.7
    fill: {score: -inf}
    conditions:
      light: [day, night]
      sky: {column: Sky Type, values: [clear, fog]}
      range: {column: range_m, edges: [0, 0.7, 40]}
  before: {<<: *frames, path: old.parquet}
  scores: {path: scores.parquet, correlated_by: none, actual: label, predicted: score >= 0.5}
  legs: &legs
    path: drives.parquet
    correlated_by: none
    exposure: {km: metres / 1000}
    replace: {brakes: {n/a: 0}}
    conditions: {road: seen, drive: seen, wet: {value: metres > 9000, values: [true, false]}}
    metrics: {brakes: {events: brakes}}
  drives: {<<: *legs, correlated_by: drive, burst: 3}
  others: {<<: *legs, metrics: {brakes: {events: metres > 5000}}}
  log:
    path: log.parquet
    correlated_by: none
    exposure_from: drives
    conditions: {road: seen}
    metrics: {takeovers: {events: "at >= '2025-03-09'"}}
  totals: {path: totals.parquet, correlated_by: none, counts: {tp: tp, fn: fn, fp: fp}}
requirements:
  - {id: GRID, data: frames, criterion: miss_rate <= 30%, per: [light, sky, range], where: frame > 0,
     except: [{light: day, sky: fog, reason: no fog by day}]}
  - {id: WEIGH, data: frames, criterion: recall >= 50%, weigh: clusters}
  - {id: WINDOW, data: frames, criterion: miss_rate <= 5%, window: 2 of 3, per: sky}
  - {id: QUANTILE, data: frames, criterion: p80(abs(error)) <= 0.7}
  - {id: MIX, data: frames, criterion: recall >= 60%, mix: {light: {day: 80%, night: 20%}}}
  - {id: PAIRED, data: frames, baseline: before, criterion: miss_rate <= baseline + 1%, collapse: any}
  - {id: AUC, data: scores, criterion: auc >= 0.6}
  - {id: PREVALENCE, data: scores, criterion: precision >= 1%, prevalence: 1%}
  - {id: MAX, data: scores, criterion: max(score) <= 2, method: observed}
  - {id: BURST, data: drives, criterion: brakes <= 2 per 10 km, per: road}
  - {id: WEIGHTED, data: drives, criterion: brakes <= 2 per 10 km, mix: {wet: {true: 10%, false: 90%}}}
  - {id: RATIO, data: legs, baseline: others, criterion: brakes <= 2 * baseline per km, per: drive}
  - {id: SEQUENTIAL, data: legs, criterion: brakes <= 2 per 10 km, method: sequential, expect: 1 per 10 km}
  - {id: LOG, criterion: takeovers <= 1 per 10 km, per: road}
  - {id: COUNTS, data: totals, criterion: f1 >= 80%}
"""
ROADS = ["City", " city ", "CITY", "O'Neil \\n ${env:HOME}", 'say "Ä"', None]


def save(path, columns, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, **options)


def _frames(random):
    """60 tracks of 5 frames. A float32 0.7 is a detection, and NaN or null is none."""
    track, frame = np.divmod(np.arange(300), 5)
    scores = random.choice([0.7, 0.9, 0.1, np.nan, None], 300, p=[0.4, 0.4, 0.1, 0.05, 0.05])
    return {
        "Track": track + 10**7,
        "FRAME": frame.astype(np.int8),
        "truth": np.where(track % 6, np.where(frame % 2, "Pedestrian ", "PEDESTRIAN"), "pole"),
        "score": pa.array(scores.tolist(), pa.float32()),
        "Sky Type": random.choice(["clear", "Clear", " FOG", "hail", "", None], 300).tolist(),
        "range_m": random.choice([0.2, 0.7, 12, 40, 55, np.nan], 300).astype(np.float32),
        "error": random.normal(0, 0.4, 300).round(1).astype(np.float32),
    }


def write_release(folder):
    """The requirement file's path. The baseline's ids are doubles, as after a trip through pandas."""
    random = np.random.default_rng(8)
    new, old = pa.table(_frames(random)), _frames(random)
    save(folder / "new/light=day/run[1] 5%+.parquet", new[:150])
    save(folder / "new/light=Night/run.parquet", new[150:])
    save(folder / "old.parquet", old | {"Track": old["Track"] * 1.0, "light": ["day"] * 300})
    label = random.random(200) < 0.4
    score = (label * 0.3 + random.random(200) * 0.7).round(1)
    save(folder / "scores.parquet", {"label": np.where(label, "Yes", "n"), "score": score})
    drives = {
        "drive": [f"{'dD'[n % 2]}{n // 4}" for n in range(120)],
        "metres": random.uniform(0, 30_000, 120),
        "brakes": random.choice(["0", "1", " 2", "1.0", "N/A"], 120),
        "road": random.choice(ROADS, 120).tolist(),
    }
    save(folder / "drives.parquet", drives)
    hours = np.datetime64("2025-03-08T20:00", "us") + np.arange(12) * np.timedelta64(1, "h")
    save(folder / "log.parquet", {"at": hours, "road": ROADS * 2})
    save(folder / "totals.parquet", {"tp": [90, 800], "fn": [3.0, 0.0], "fp": ["1", " 20"]})
    (folder / "release.yaml").write_text(REQUIREMENTS, encoding="utf-8")
    return folder / "release.yaml"


def _leaves(value, place=""):
    if isinstance(value, dict | list):
        for key, own in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(own, f"{place}/{key}")
    else:
        yield place, value


def _about(value):
    return pytest.approx(value, rel=1e-11, abs=0) if isinstance(value, float) else value


def assert_same(found, expected):
    """Counts, verdicts and texts are equal. Sums of fractions may differ in their last digits."""
    found, expected = (dict(_leaves(each.model_dump(mode="json"))) for each in (found, expected))
    differences = {
        place: (found.get(place), expected.get(place))
        for place in found | expected
        if found.get(place) != _about(expected.get(place))
    }
    assert not differences, differences


def examples():
    """The blocks of the page on Spark, by title or else by language."""
    page = (Path(__file__).parents[2] / "docs" / "spark.md").read_text(encoding="utf-8")
    blocks = re.findall(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', page, re.S | re.M)
    return {title or language: content for language, title, content in blocks}


def one_table(data=(), **requirement):
    """A requirement file with the data set `t` and one requirement, by default a miss rate."""
    detector = {"correlated_by": "none", "actual": "label == 1", "predicted": "score >= 0.5"}
    return {
        "data": {"t": detector | dict(data)},
        "requirements": [{"id": "R1", "criterion": "miss_rate <= 1%", **requirement}],
    }
