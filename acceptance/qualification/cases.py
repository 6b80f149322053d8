"""Small simulated tables, each taken from a CSV file and a requirement to a verdict and its bounds.

The expected bounds come from a second implementation of each formula, in the project's tests.
"""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from acceptance.checking.evaluate import evaluate
from acceptance.checking.loading import load
from acceptance.qualification.record import Comparison, Values, compared
from acceptance.tables.run import Run

_DIGITS = 6
_DETECTOR = {"correlated_by": "none", "actual": "label == 1", "predicted": "score >= 0.5"}
_TRACKED = {**_DETECTOR, "correlated_by": "id"}
_DRIVES = {"correlated_by": "none", "exposure": {"km": "km"}, "metrics": {"brakes": {"events": "n"}}}
_LIGHT = {"conditions": {"light": ["day", "night"]}}
_ONE_PERCENT = {"criterion": "miss_rate <= 1%"}
_RATE = {"criterion": "brakes <= 3 per 1,000 km"}

# Each text is repeated so many times. Its lines, parted by spaces, share an `id`.
_Rows = Mapping[str, int]


@dataclass(frozen=True)
class Case:
    name: str
    requirement: Mapping[str, Any]
    rows: _Rows
    expected: Values  # the verdict, the exit code, and the last slice's lower and upper bound
    data: Mapping[str, Any] = field(default_factory=_DETECTOR.copy)
    columns: str = "label,score"
    baseline: _Rows | None = None


CASES = (
    Case("299 clean trials", _ONE_PERCENT, {"1,0.9": 299}, ("pass", 0, 0, 0.009969147)),
    Case("298 clean trials", _ONE_PERCENT, {"1,0.9": 298}, ("inconclusive", 3, 0, 0.010002432)),
    Case(
        "31 misses in 100",
        {"criterion": "recall >= 90%"},
        {"1,0.9": 69, "1,0.1": 31},
        ("fail", 1, 0.605328346, 0.76599085),
    ),
    Case(
        "a condition that was never tested",
        {**_ONE_PERCENT, "per": "light"},
        {"1,0.9,day": 1000},
        ("inconclusive", 3, None, None),
        {**_DETECTOR, **_LIGHT},
        "label,score,light",
    ),
    Case(
        "the rule of three", {**_ONE_PERCENT, "method": "rule_of_three"}, {"1,0.9": 300}, ("pass", 0, 0, 0.01)
    ),
    Case(
        "16 events in 10,000 km",
        _RATE,
        {"100,0": 84, "100,1": 16},
        ("pass", 0, 1.003595673, 2.430118368),
        _DRIVES,
        "km,n",
    ),
    Case(
        "the same in bursts",
        _RATE,
        {"100,0": 90, "100,1": 8, "100,4": 2},
        ("inconclusive", 3, 0.771878219, 3.605292952),
        {**_DRIVES, "correlated_by": "id", "burst": 5},
        "km,n",
    ),
    Case(
        "3,000 clean frames of two tracks",
        _ONE_PERCENT,
        {"1,0.9 " * 1500: 2},
        ("inconclusive", 3, 0, 0.776393202),
        {**_TRACKED, "largest_cluster": 1500},
    ),
    Case(
        "400 clean tracks, with nothing to limit their length",
        _ONE_PERCENT,
        {"1,0.9 " * 3: 400},
        ("inconclusive", 3, 0, 0.007461356),
        _TRACKED,
    ),
    Case(
        "a miss in every track, and one track lost",
        {"criterion": "miss_rate <= 8%", "largest_cluster": 30},
        {"1,0.1 " + "1,0.9 " * 29: 99, "1,0.1 " * 30: 1},
        ("pass", 0, 0.033501439, 0.078341151),
        _TRACKED,
    ),
    Case(
        "a mix of day and night",
        {**_ONE_PERCENT, "mix": {"light": {"day": "70%", "night": "30%"}}},
        {"1,0.9,day": 999, "1,0.1,day": 1, "1,0.9,night": 180, "1,0.1,night": 20},
        ("fail", 1, 0.020516037, 0.044347658),
        {**_DETECTOR, **_LIGHT},
        "label,score,light",
    ),
    Case(
        "a sequential test",
        {**_ONE_PERCENT, "method": "sequential", "expect": "0.5%"},
        {"1,0.9": 1497, "1,0.1": 3},
        ("pass", 0, 0.000147765, 0.00789869),
    ),
    Case(
        "a quantile",
        {"criterion": "p95(abs(error)) <= 0.5"},
        {"0.1": 58, "-0.4": 1},
        ("pass", 0, 0.1, 0.4),
        {"correlated_by": "none"},
        "error",
    ),
    Case(
        "F1",
        {"criterion": "f1 >= 0.8"},
        {"1,0.9": 43, "1,0.1": 3, "0,0.9": 4, "0,0.1": 55},
        ("pass", 0, 0.859140859, 0.965019363),
    ),
    Case(
        "six perfectly ranked rows",
        {"criterion": "auc >= 0.95"},
        {"1,0.9": 3, "0,0.1": 3},
        ("inconclusive", 3, 0.36840315, 1),
    ),
    Case(
        "precision at another prevalence",
        {"criterion": "precision >= 50%", "prevalence": "1%"},
        {"1,0.9": 69, "1,0.1": 31, "0,0.9": 60, "0,0.1": 840},
        ("fail", 1, 0.065498416, 0.133044216),
    ),
    Case(
        "4 newly missed in 539 pairs",
        {"criterion": "miss_rate <= baseline + 2%", "baseline": "old"},
        {"1,0.1": 14, "1,0.9": 525},
        ("pass", 0, -0.00041391, 0.016901351),
        {**_DETECTOR, "key": "id"},
        baseline={"1,0.1": 10, "1,0.9": 529},
    ),
    Case(
        "a ratio of miss rates",
        {"criterion": "miss_rate <= 1.2 * baseline", "baseline": "old"},
        {"1,0.1": 9, "1,0.9": 891},
        ("inconclusive", 3, 0.170685853, 2.534396919),
        baseline={"1,0.1": 4, "1,0.9": 196},
    ),
    Case(
        "a ratio of rates",
        {"criterion": "brakes <= 0.8 * baseline per km", "baseline": "old"},
        {"100,0": 84, "100,1": 16},
        ("pass", 0, 0.216498549, 0.731239671),
        _DRIVES,
        "km,n",
        baseline={"250,1": 20},
    ),
    Case(
        "a sequential test of a rate",
        {**_RATE, "method": "sequential", "expect": "1.5 per 1,000 km"},
        {"100,0": 84, "100,1": 16},
        ("pass", 0, 0.640001153, 2.795842832),
        _DRIVES,
        "km,n",
    ),
)


def cases() -> Iterator[Comparison]:
    for case in CASES:
        yield compared(case.name, case.requirement["criterion"], case.expected, partial(_run, case), _DIGITS)


def _run(case: Case) -> Values:
    with tempfile.TemporaryDirectory() as folder:
        tables = {"new": case.rows, **({"old": case.baseline} if case.baseline else {})}
        data = {
            name: {**case.data, "path": _write(Path(folder, f"{name}.csv"), case.columns, rows)}
            for name, rows in tables.items()
        }
        result = evaluate(load({"data": data, "requirements": [{"id": "R1", **case.requirement}]}), Run())
    last = result.requirements[0].slices[-1]
    return str(result.verdict), result.exit_code, last.lower, last.upper


def _write(path: Path, columns: str, rows: _Rows) -> str:
    clusters = (text.split() for text, times in rows.items() for _ in range(times))
    lines = (f"{number},{line}\n" for number, cluster in enumerate(clusters) for line in cluster)
    path.write_text(f"id,{columns}\n{''.join(lines)}", encoding="utf-8")
    return str(path)
