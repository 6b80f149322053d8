import numpy as np
import pandas as pd
import pytest
from explored import (
    BRAKES,
    MISSES,
    PAIR,
    assert_pasting_works,
    at_night_in_rain,
    drives,
    explore,
    file_of,
    found,
    left_out,
    objects,
)

import acceptance


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.fixture
def rows(rng):
    return objects(rng, 3000, at_night_in_rain(0.2, 0.005))


def test_ids_are_not_searched(rows):
    n = np.arange(len(rows))
    more = {"Unnamed: 0": n, "scene_id": n // 9, "name": [f"o{i}" for i in n], "camera_id": n % 4}
    exploration = explore(rows.assign(**more))
    reasons = {"Unnamed: 0": "an id", "scene_id": "an id", "name": "more than 100 values"}
    assert left_out(exploration) == reasons | {"miss": "part of the metric"}
    assert "camera_id" in exploration.searches[0].columns


@pytest.mark.parametrize(
    ("made", "reason"),
    [
        (
            lambda miss, noise: np.where(miss, "lost", np.where(noise < 0.5, "early", "late")),
            "restates the outcome",
        ),
        (lambda miss, noise: 1 - miss, "restates the outcome"),
        (lambda miss, noise: noise - miss, "restates the outcome"),
        (lambda miss, noise: np.where(miss, -1, noise), "restates the outcome"),
        (lambda miss, noise: np.where(miss, np.nan, noise), "empty only on failures"),
        (lambda miss, noise: np.where(miss, "glare", None), "filled only on failures"),
    ],
)
def test_a_column_that_restates_the_outcome_hides_no_finding(rows, rng, made, reason):
    exploration = explore(rows.assign(x=made(rows["miss"], rng.random(len(rows)))))
    assert left_out(exploration)["x"] == reason
    assert [spot.condition for spot in exploration.findings] == [PAIR]


def test_a_column_that_is_filled_for_events_only_is_not_searched_for_a_rate(rng):
    rows = drives(rng)
    rows["severity"] = np.where(rows["n"] > 0, rng.choice(["light", "hard"], len(rows)), None)
    exploration = explore(rows, BRAKES, "brakes <= 2 per 1000 km")
    assert (left_out(exploration)["severity"], exploration.findings) == ("filled only on failures", [])


def test_a_condition_under_which_everything_fails_is_a_finding(rng):
    rows = objects(rng, rate=lambda rows: (rows["sky"] == "fog") * 1.0)
    assert found(rows.rename(columns={"sky": "weather"})) == ["weather == 'fog'"]
    assert found(rows, MISSES | {"conditions": {"sky": "seen"}}) == ["sky == 'fog'"]
    assert acceptance.explore(file_of(), {"t": rows}, columns="SKY").findings[0].condition == "sky == 'fog'"


def test_the_kind_of_object_is_searched_among_the_negatives_but_the_score_is_not(rng):
    truth = rng.choice(["person", "pole", "poster", "bush"], 4000)
    level = rng.random(4000) * np.where(truth == "poster", 0.7, 0.503)
    data = {"correlated_by": "none", "actual": "truth == 'person'", "predicted": "level > 0.5"}
    rows = pd.DataFrame({"truth": truth, "level": level})
    assert found(rows, data, "fpr <= 2%") == ["truth == 'poster'"]
    assert set(left_out(explore(rows, data, "accuracy >= 90%"))) == {"truth", "level"}


def test_columns_beyond_the_limit_are_named(rows, rng):
    wide = pd.concat([rows, pd.DataFrame(rng.integers(0, 2, (len(rows), 38))).add_prefix("c")], axis=1)
    assert left_out(explore(wide))["c37"] == "beyond the first 40 columns"


def test_a_computed_condition_is_searched_under_its_name(rng):
    rows = objects(rng).assign(a=rng.random(6000), b=rng.random(6000))
    rows["miss"] = (rng.random(6000) < np.where(rows["a"] > rows["b"], 0.1, 0.001)).astype(int)
    data = MISSES | {"conditions": {"closing": {"value": "a > b", "values": [True, False]}}}
    assert assert_pasting_works(file_of(data), {"t": rows}).findings[0].condition == "closing == 'true'"


UNTIDY = {
    "an empty cell": (["", "NaN"], ["1", "2.5"]),
    "numbers beside gaps": (["7", "9"], ["1", "2", "3", "", "n/a", "#N/A"]),
    "a word among numbers": (["n/a"], ["1", "2", "3", "4", ""]),
    "spellings": (["Fog", "fog ", "FOG"], ["clear", "", "#DIV/0!"]),
    "ways to say yes": (["yes", "Y", "true"], ["no", "N"]),
    "whole numbers": (["2", "2.0"], ["1.0", "3"]),
    "infinity": (["inf"], ["1", "2", "-inf"]),
    "dates": (["2026-03-01"], ["2026-03-02", "2026-03-03"]),
    "times": (["2026-03-01 00:00:00"], ["2026-03-01 12:00:00"]),
    "quotes": (['it\'s "a": #{b}, \\ ü'], ["plain"]),
    "control characters": (["a\x1b[2Jb"], ["plain"]),
}


@pytest.mark.parametrize("kind", UNTIDY)
@pytest.mark.parametrize("name", ["x", "Road `type` (a)"])
def test_a_finding_in_an_untidy_column_pastes_with_the_same_counts(rng, tmp_path, kind, name):
    weak, usual = UNTIDY[kind]
    cells = np.concatenate([rng.choice(weak, 300), rng.choice(usual, 2000)])
    rows = pd.DataFrame({"miss": (rng.random(2300) < np.repeat([0.3, 0.005], [300, 2000])) * 1, name: cells})
    rows.to_csv(tmp_path / "t.csv", index=False)
    exploration = assert_pasting_works(file_of(MISSES | {"path": str(tmp_path / "t.csv")}))
    assert [spot.trials for spot in exploration.findings] == [300]
    assert "\x1b" not in str(exploration)


def test_fill_and_replace_apply_to_the_columns_that_are_searched(rows):
    rows["sky"] = rows["sky"].replace({"rain": None})
    rows.loc[::2, "light"] = rows["light"].replace({"night": "dark"})
    data = MISSES | {"fill": {"sky": "rain"}, "replace": {"light": {"dark": "night"}}}
    assert assert_pasting_works(file_of(data), {"t": rows}).findings[0].condition == PAIR


def test_a_float32_at_an_edge_is_on_the_side_that_pasting_puts_it(rng):
    x = rng.choice(np.float32([0.1, 0.3, 0.7, 0.9]), 4000)
    rows = pd.DataFrame({"x": x, "miss": (rng.random(4000) < np.where(x > 0.5, 0.1, 0.002)) * 1})
    assert assert_pasting_works(file_of(), {"t": rows}).findings[0].condition == "x >= 0.7"


def _in_folders(rows, path):
    for light, own in rows.groupby("light"):
        (path / f"light={light}").mkdir(parents=True)
        own.drop(columns="light").assign(**{light: 1}).to_csv(path / f"light={light}" / "t.csv", index=False)


def _beside_a_longer_sheet(rows, path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"line": range(len(rows) + 1)}).to_excel(book, sheet_name="log", index=False)
        rows.to_excel(book, sheet_name="results", index=False)


WRITERS = {
    "t.csv": lambda rows, path: path.write_text("Run 7\n\n" + rows.to_csv(sep=";", decimal=",", index=False)),
    "t.csv.gz": lambda rows, path: rows.to_csv(path, index=False),
    "t.txt": lambda rows, path: path.write_text(
        rows.to_csv(index=False).replace("\n", "\r\n", 9), newline=""
    ),
    "t.parquet": lambda rows, path: rows.to_parquet(path),
    "t.jsonl": lambda rows, path: rows.to_json(path, orient="records", lines=True),
    "t.xlsx": _beside_a_longer_sheet,
    "folders": _in_folders,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_kind_of_file_gives_the_findings_of_the_dataframe(rows, tmp_path, name):
    WRITERS[name](rows, tmp_path / name)
    ours, theirs = (explore(each).searches[0] for each in (str(tmp_path / name), rows))
    assert sorted(ours.columns) == sorted(theirs.columns)
    assert [(s.events, s.trials, s.lower) for s in ours.findings] == [
        (s.events, s.trials, s.lower) for s in theirs.findings
    ]


def test_a_dataframes_index_and_bins_are_searched_and_its_bytes_are_not(rows):
    rows = rows.assign(band=pd.cut(rows["range_m"], 4), thumbnail=b"\xff", phase=1j).set_index("light")
    (search,) = assert_pasting_works(file_of(), {"t": rows}).searches
    assert (search.columns, search.findings[0].condition) == (["light", "sky", "range_m", "band"], PAIR)
