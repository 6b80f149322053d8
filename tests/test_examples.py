import csv
import math
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import acceptance

EXAMPLES = Path(__file__).parents[1] / "requirements"
VERDICTS = {
    "pedestrian-release": dict.fromkeys(("PED-1", "PED-2", "PED-3", "FA-1", "FA-2"), "pass"),
    "pedestrian-blocked": {
        "PED-1": "fail",
        "PED-2": "fail",
        "PED-3": "inconclusive",
        "FA-1": "pass",
        "FA-2": "inconclusive",
    },
    "release-comparison": {"REG-1": "fail"},
    "smirk-kinds": dict.fromkeys(("RECALL", "NEAR", "GHOSTS", "RUNS", "POSITION"), "pass"),
    "textbook-detector": dict.fromkeys(("MISS", "ALARM", "RANK"), "pass"),
    "waymo-crashes": {"INJURY": "inconclusive", "AIRBAG": "pass"},
}


def check(name, **options):
    return {r.id: r for r in acceptance.check(EXAMPLES / f"{name}.yaml", **options).requirements}


def script(name, folder):
    subprocess.run([sys.executable, EXAMPLES / name, folder], check=True, capture_output=True)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", sorted(path.stem for path in EXAMPLES.glob("*.yaml")))
def test_each_example_has_the_verdicts_that_its_page_gives(name):
    found = {id: requirement.verdict for id, requirement in check(name).items()}
    assert found == VERDICTS[name]
    worst = max(found.values(), key=["pass", "inconclusive", "fail"].index)
    assert f"({name}.yaml) | {worst} |" in (EXAMPLES / "README.md").read_text(encoding="utf-8")


def test_the_generator_writes_the_same_data_again(tmp_path):
    kept = {path.name: path.read_bytes() for path in (EXAMPLES / "data").iterdir()}
    del kept["waymo-totals.csv"]
    assert script("simulate.py", tmp_path) == kept


def test_rendering_twice_gives_the_same_bytes(tmp_path):
    first = script("render.py", tmp_path / "first")
    assert sorted(first) == sorted(f"{name}.html" for name in VERDICTS)
    assert first == script("render.py", tmp_path / "second")
    assert not any(str(EXAMPLES).encode() in report for report in first.values())


def test_the_blocked_release_fails_at_night_in_the_rain_and_was_never_tested_in_fog():
    slices = {
        (s.slice["lighting"], s.slice["weather"]): s for s in check("pedestrian-blocked")["PED-1"].slices
    }
    assert [name for name, s in slices.items() if s.verdict == "fail"] == [("night", "rain")]
    assert (slices["day", "fog"].trials, slices["day", "fog"].verdict) == (0, "inconclusive")


@pytest.mark.parametrize(
    ("threshold", "misses", "false_alarms"),
    [(0.5, 7, 278), (1, 16, 143), (1.5, 31, 60), (2, 50, 20), (2.5, 69, 6)],
)
def test_the_textbook_detector_has_the_textbook_counts(threshold, misses, false_alarms, tmp_path):
    text = (EXAMPLES / "textbook-detector.yaml").read_text(encoding="utf-8")
    (tmp_path / "r.yaml").write_text(text.replace("score >= 1", f"score >= {threshold}"), encoding="utf-8")
    result = acceptance.check(tmp_path / "r.yaml", data={"scores": EXAMPLES / "data" / "textbook.csv"})
    missed, alarmed, ranked = (requirement.slices[0] for requirement in result.requirements)
    assert (missed.events, missed.trials, alarmed.events, alarmed.trials) == (misses, 100, false_alarms, 900)
    assert ranked.estimate == pytest.approx((1 + math.erf(1)) / 2, abs=0.002)  # Φ(2/√2)


def test_waymos_totals_give_waymos_published_intervals(real_data):
    with (real_data / "waymo" / "collision_counts.csv").open(encoding="utf-8") as file:
        rows = [r for r in csv.DictReader(file) if r["Grouping Type"] == "All Crashes"]
    published = {(r["Outcome"], r["Location"].replace("_", " ").lower()): r for r in rows}
    found = check("waymo-crashes")
    pairs = [(s, published["Any Injury", s.slice["city"].lower()]) for s in found["INJURY"].slices]
    pairs.append(
        (found["AIRBAG"].slices[0], published["Airbag Deployment", "all locations (mileage blended)"])
    )
    for ours, theirs in pairs:
        assert ours.events == int(theirs["Waymo Count"])
        interval = float(theirs["Waymo IPMM CI Lower"]), float(theirs["Waymo IPMM CI Upper"])
        assert (ours.lower, ours.upper) == pytest.approx(interval, rel=5e-4)  # the miles are rounded


def test_smirks_kinds_of_requirement_run_on_kitti(real_data):
    path = real_data / "kitti" / "pedestrians.csv"
    found = check("smirk-kinds", data={"pedestrians": path}, only=["RECALL", "NEAR", "RUNS", "POSITION"])
    counts = {id: (r.slices[0].events, r.slices[0].trials) for id, r in found.items()}

    rows = pd.read_csv(path).sort_values(["track", "frame"])
    assert rows.distance_m.max() <= 80
    near, detected = rows[rows.distance_m <= 50], rows[rows.miss == 0]
    windows = [
        sum(misses[start : start + 5]) >= min(2, len(misses))
        for misses in rows.groupby("track").miss.agg(list)
        for start in range(max(len(misses) - 4, 1))
    ]
    assert counts == {
        "RECALL": (len(detected), len(rows)),
        "NEAR": (near.miss.sum(), len(near)),
        "RUNS": (sum(windows), len(windows)),
        "POSITION": ((detected.position_error_m > 0.5).sum(), len(detected)),
    }
    assert [found[id].verdict for id in ("RECALL", "NEAR", "RUNS")] == ["fail"] * 3


def test_two_variants_share_limits_that_fit_on_one_screen():
    files = [EXAMPLES / "variants" / f"{name}.yaml" for name in ("city", "highway", "common")]
    city, highway = (acceptance.check(file)["PED"] for file in files[:2])
    assert (city.verdict, highway.verdict) == ("pass", "fail")
    assert [s.limit for s in city.slices] == [0.015, 0.03, 0.1, 0.01, 0.02, 0.1]
    assert [s.limit for s in highway.slices] == [0.015, 0.03, 0.02, 0.01, 0.02, 0.02]
    assert sum(len(file.read_text(encoding="utf-8").splitlines()) for file in files) <= 30
