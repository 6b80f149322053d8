"""A large table is cut into levels by a sample, but all of its rows are counted. Here the sample is tiny."""

import numpy as np
import pandas as pd
import pytest
from explored import MISSES, assert_pasting_works, explore, file_of, found, left_out, objects

import acceptance
from acceptance.counting.survey import sample

ROWS = 20_000


@pytest.fixture(autouse=True)
def one_row_in_a_hundred(monkeypatch):
    monkeypatch.setattr(sample, "_SIZE", ROWS // 100)


@pytest.fixture
def rng():
    return np.random.default_rng(5)


@pytest.fixture
def rows(rng):
    return objects(rng, ROWS, lambda rows: 0.005)


@pytest.mark.parametrize("column", ["sky", "range_m"])
def test_a_word_that_the_sample_lacks_is_searched(rows, tmp_path, column):
    rows = rows.astype({column: object})
    rows.loc[9000:9011, [column, "miss"]] = ['"hail" ü', 1]
    rows.loc[9012, column] = '"HAIL" ü'
    rows.to_csv(tmp_path / "t.csv", index=False)
    (spot,) = assert_pasting_works(file_of(MISSES | {"path": str(tmp_path / "t.csv")})).findings
    assert (spot.columns, spot.events, spot.trials) == ([column], 12 + rows["miss"][9012], 13)


@pytest.mark.parametrize("words", [300, 1500])
def test_too_many_words_are_noticed_though_the_sample_has_few(rows, words):
    rows.loc[ROWS - words :, "sky"] = [f"sky {n}" for n in range(words)]
    assert left_out(explore(rows))["sky"] == "more than 100 values"


def test_a_range_is_written_as_one_number_only_if_no_row_has_another(rows, rng):
    rows["lanes"] = rng.choice([1.0, 2.0, 3.0], ROWS)
    rows["miss"] = (rng.random(ROWS) < np.where(rows["lanes"] == 3, 0.1, 0.005)) * 1
    assert found(rows) == ["lanes == 3"]
    rows.loc[9000, ["lanes", "miss"]] = [3.5, 0]
    assert found(rows) == ["lanes >= 3"]


def test_a_counter_is_an_id_and_whole_measurements_are_not(rows, rng):
    exploration = explore(rows.assign(k=np.arange(ROWS), area=rng.integers(0, 2000, ROWS)))
    assert left_out(exploration) == {"k": "an id", "miss": "part of the metric"}


def test_a_few_failures_in_a_narrow_range_are_no_restatement_if_successes_lie_among_them(rows, rng):
    rows = rows.assign(miss=0, x=rng.random(ROWS))
    rows.loc[9000:9039, ["x", "miss"]] = np.c_[np.linspace(2, 3, 40), np.arange(40) % 2]
    assert "x" in explore(rows).searches[0].columns
    rows.loc[9000:9039, "miss"] = 1
    assert left_out(explore(rows))["x"] == "restates the outcome"


def test_a_sorted_column_is_cut_by_all_of_its_rows_and_alike_in_every_run(rows, rng, tmp_path):
    rows = rows.sort_values("range_m")
    rows["miss"] = (rng.random(ROWS) < np.where(rows["range_m"] >= 80, 0.1, 0.005)) * 1
    rows.to_csv(tmp_path / "t.csv", index=False)
    first, second = (explore(str(tmp_path / "t.csv")) for _ in range(2))
    assert [spot.condition for spot in first.findings] == ["range_m >= 80"]
    assert first.to_json() == second.to_json()


def test_requirements_that_share_the_passes_each_have_the_cuts_of_their_own_rows(rows, rng):
    rows["range_m"] *= np.where(rows["light"] == "day", 1, 0.01)
    rows["miss"] = (rng.random(ROWS) < np.where(rows["range_m"].between(0.8, 1), 0.2, 0.005)) * 1
    wheres = {"by day": "light == 'day'", "otherwise": "light != 'day'"}
    file = file_of()
    file["requirements"] = [file["requirements"][0] | {"id": n, "where": w} for n, w in wheres.items()]
    together = acceptance.explore(file, {"t": rows}).searches
    alone = [acceptance.explore(file, {"t": rows}, only=name).searches[0] for name in wheres]
    assert [each.slices for each in together] == [each.slices for each in alone]
    assert [spot.condition for spot in together[1].findings] == ["range_m >= 0.8"]


def test_a_column_that_only_the_search_reads_is_refused_by_name_if_it_is_not_utf8(rows, tmp_path):
    (tmp_path / "t.csv").write_bytes(rows.to_csv(index=False).encode() + b"day,br\xfbl\xe9,3.0,0\n")
    with pytest.raises(acceptance.InputError, match=r"t\.csv.*UTF-8"):
        explore(str(tmp_path / "t.csv"))


def test_a_text_file_of_a_few_distinct_rows_is_cut_by_all_of_them(rng, tmp_path):
    range_m = rng.integers(0, 20, ROWS) * 5 + 2.5
    miss = (rng.random(ROWS) < np.where(range_m >= 80, 0.1, 0.005)) * 1
    pd.DataFrame({"range_m": range_m, "miss": miss}).to_csv(tmp_path / "t.csv", index=False)
    (spot,) = explore(str(tmp_path / "t.csv")).findings
    assert (spot.events, spot.trials) == (miss[range_m >= 80].sum(), (range_m >= 80).sum())


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.jsonl"])
def test_a_text_file_has_the_same_sample_as_its_rows_in_parquet(rows, rng, tmp_path, name):
    rows["x"] = rng.lognormal(0, 3, ROWS).round(4)  # so wide that another sample would give other edges
    rows["miss"] = (rng.random(ROWS) < np.where(rows["x"] >= 30, 0.1, 0.005)) * 1
    rows.to_parquet(tmp_path / "t.parquet")
    if name == "t.jsonl":
        rows.to_json(tmp_path / name, orient="records", lines=True)
    else:
        rows.to_csv(tmp_path / name, index=False)
    text, typed = (explore(str(tmp_path / each)).searches[0] for each in (name, "t.parquet"))
    assert text.findings
    assert (text.slices, text.findings) == (typed.slices, typed.findings)


def test_every_one_of_several_text_files_with_titles_is_sampled(rows, rng, tmp_path):
    rows = rows.sort_values("range_m")
    far = rows["range_m"] >= 80
    rows["miss"] = (rng.random(ROWS) < np.where(far, 0.1, 0.005)) * 1
    for n, (start, end) in enumerate([(0, 3), (3, 9000), (9000, ROWS)]):
        (tmp_path / f"t{n}.csv").write_text("Run 7\n" + rows[start:end].to_csv(index=False).rstrip())
    (spot,) = explore(str(tmp_path / "t*.csv")).findings
    assert (spot.condition, spot.events, spot.trials) == ("range_m >= 80", rows["miss"][far].sum(), far.sum())
