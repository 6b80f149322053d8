"""Seeded tables that do not pass still do not after an ordinary mistake, and sound ones raise no doubt."""

import numpy as np
import pandas as pd
import pytest
from containers import COUNTED, DRIVES, FORMATS, LOSS, RATE, events_of, saved

import acceptance

CONTAINERS = (*FORMATS, "frame")


def trials(random, rows, misses=0):
    missed = random.permutation(rows) < misses
    return pd.DataFrame(
        {
            "id": np.arange(rows) + 1,
            "label": 1,
            "score": np.where(missed, 0.1, random.uniform(0.6, 1, rows).round(random.integers(1, 5))),
            "result": np.where(missed, "fail", "pass"),
            "status": "ok",
            "sky": random.choice(["clear", "rain"], rows),
        }
    )


def drives(random, km):
    lengths = random.dirichlet(np.ones(random.integers(20, 60)) * 3) * km
    return pd.DataFrame({"drive": [f"d{n}" for n in range(len(lengths))], "km": lengths.round(1), "fa": 0})


# Each gives the right tables, the mistaken ones, the data set and the requirement. Without a failure, 299
# trials or 29,958 km would pass.


def exported_twice(random):
    rows = trials(random, random.integers(150, 299))
    return [rows], [pd.concat([rows, rows]).sample(frac=1, random_state=random)], {}, {}


def block_again(random):
    rows = trials(random, random.integers(270, 299))
    return [rows], [pd.concat([rows, rows[random.integers(200) :][:40]])], {}, {}


def file_copied(random):
    rows = trials(random, random.integers(150, 299))
    return [rows], [rows, rows.sample(frac=1, random_state=random)], {}, {}


def total_added(random):
    rows = drives(random, random.uniform(15_000, 29_000))
    total, place = (
        pd.DataFrame({"drive": ["x"], "km": rows.km.sum(), "fa": 0}),
        random.integers(len(rows) + 1),
    )
    return [rows], [pd.concat([rows[:place], total, rows[place:]])], DRIVES, {"criterion": RATE}


def ids_restart(random):
    one, other = trials(random, 400, 30), trials(random, 400)
    return [one, other.assign(id=other.id + 400)], [one, other], {"correlated_by": "id"}, {"collapse": "all"}


def zeros_stripped(random):
    rows = trials(random, random.integers(150, 299))
    padded, bare = (rows.assign(id=rows.id.map(form.format)) for form in ("{:04}", "{}"))
    return (
        [pd.concat([padded] * 2)],
        [pd.concat([padded, bare])],
        {"correlated_by": "id"},
        {"collapse": "any"},
    )


def crashes_filtered(random):
    rows = trials(random, 500, random.integers(10, 100))
    crashed = rows.assign(
        score=rows.score.where(rows.result == "pass"), status=rows.result.map({"pass": "ok", "fail": "lost"})
    )
    return [rows], [crashed], {"where": "status == 'ok'"}, {}


def outliers_filtered(random):
    rows = trials(random, 500, random.integers(10, 100))
    asked = {"criterion": "p1(score) >= 0.5", "where": "score > 0.05"}
    return [rows], [rows.replace({"score": {0.1: 0.01}})], COUNTED, asked


def failures_misspelt(random):
    rows = trials(random, 900, 30)
    misspelt = rows.copy()
    misspelt.loc[rows.index[rows.result == "fail"][1:], "result"] = random.choice(["FAILED", "error", "#NV"])
    return [rows], [misspelt], events_of("result == 'fail'"), {"criterion": LOSS}


def condition_dropped(random):
    rows = trials(random, 500, random.integers(10, 100))
    rows["sky"] = rows.sky.where(rows.result == "pass", "fog")
    return [rows], [rows[rows.sky != "fog"]], {"conditions": {"sky": ["clear", "rain", "fog"]}}, {}


def export_failed(random):
    one, other = trials(random, 400), trials(random, 100, 30)
    return [one, other], [one, other[:0]], {}, {}


def frames_dropped(random):
    rows = trials(random, 2000).assign(track=np.arange(2000) // 5, frame=np.arange(2000) % 5)
    rows.loc[(rows.track < random.integers(10, 50)) & rows.frame.isin([1, 2]), "score"] = 0.1
    asked = {"window": "2 of 3", "collapse": "any"}
    return [rows], [rows[rows.score > 0.1]], {"correlated_by": "track", "order": "frame"}, asked


MISTAKES = [
    *(exported_twice, block_again, file_copied, total_added, ids_restart, zeros_stripped, crashes_filtered),
    *(outliers_filtered, failures_misspelt, condition_dropped, export_failed, frames_dropped),
]


@pytest.fixture
def judged(check):
    def judged(tables, container, data, asked):
        if container == "frame" and len(tables) == 1:
            return check(tables[0], data, **asked)
        suffixes = FORMATS if container == "frame" else [container] * len(tables)
        paths = [saved(table, f"t{n}", suffixes[n]) for n, table in enumerate(tables)]
        return check(None, data | {"path": paths}, **asked)

    return judged


@pytest.mark.parametrize("mistake", MISTAKES)
def test_no_mistake_in_any_format_turns_a_table_into_a_pass(judged, mistake):
    for seed, container in enumerate(CONTAINERS):
        right, mistaken, data, asked = mistake(np.random.default_rng(seed))
        if not seed:
            assert judged(right, "frame", data, asked).verdict != acceptance.Verdict.PASS
        (held,) = judged(mistaken, container, data, asked).slices
        assert (held.verdict, held.reason) == ("inconclusive", "doubt"), container


@pytest.mark.parametrize("seed", range(12))
def test_sound_tables_raise_no_doubt(judged, seed):
    random = np.random.default_rng(seed)
    container, rows = CONTAINERS[seed % len(CONTAINERS)], trials(random, random.integers(300, 900), seed % 3)
    rows = rows.drop(columns=["id"] * (seed % 2))
    rows = rows.sort_values("score") if seed % 3 == 0 else rows
    half = len(rows) // 2
    data = {"conditions": {"sky": ["clear", "rain"]}}
    assert judged([rows[:half], rows[half:]], container, data, {}).doubts == []
    whole_km = drives(random, 10 ** random.uniform(2, 5)).round()
    assert judged([whole_km], container, DRIVES, {"criterion": RATE}).doubts == []
