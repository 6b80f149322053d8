"""A file as people really save it gives the clean file's result, or an error that names the cause."""

import csv
import gzip
import io
import json
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import acceptance

HEADER = ["track", "label", "score", "light", "km", "note"]
TRUTHS = [("0", "1"), ("False", "True"), ("no", "YES"), ("n", "y"), ("F", "T"), ("0.0", "1.0")]
FORM = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(["csv", "csv", "csv", "csv.gz", "jsonl", "xlsx", "parquet"]),
        "delimiter": st.sampled_from(",;\t|"),
        "ends": st.sampled_from([["\n"], ["\r\n"], ["\n", "\r\n"], ["\r"]]),
        "truths": st.sampled_from(TRUTHS),
        "order": st.permutations(range(len(HEADER))),
        **dict.fromkeys(
            ["comma", "bom", "title", "gaps", "shouting", "trailing", "quoted", "thousands", "hive"],
            st.booleans(),
        ),
    }
)


def clean_rows(seed):
    rng = np.random.default_rng(seed)
    notes = ["", "seen late, far", 'a "child"', "two\nlines", "#N/A"]
    return [
        [
            f"t{rng.integers(9)}",
            int(rng.random() < 0.8),
            int(rng.integers(1, 100)) / 100,
            light,
            rng.integers(9999) + 0.25,
            note,
        ]
        for light in ("day", "night")
        for note in rng.choice(notes[: rng.integers(1, 6)], rng.integers(1, 30)).tolist()
    ]


def spelt(row, form):
    track, label, score, light, km, note = row
    is_text = form["kind"].startswith("csv")
    numbers = [form["truths"][label], str(score), f"{km:,}" if form["thousands"] else str(km)]
    if form["comma"] and form["delimiter"] != "," and is_text:
        numbers = [each.translate(str.maketrans(".,", ",.")) for each in numbers]
    if not is_text and not form["quoted"]:
        numbers[1:] = score, km
    words = [f" {word.upper()} " if form["shouting"] else word for word in (track, light)]
    return [words[0], numbers[0], numbers[1], words[1], numbers[2], note]


def save(rows, form, path):
    lines = [
        [f" {name.title()}" if form["shouting"] else name for name in HEADER],
        *(spelt(r, form) for r in rows),
    ]
    lines = [[line[n] for n in form["order"] if n != 3 or not form["hive"]] for line in lines]
    if form["kind"] == "parquet":
        return pd.DataFrame(lines[1:], columns=lines[0]).to_parquet(path)
    if form["gaps"]:
        lines[2:2] = [[], [] if form["kind"] == "jsonl" else [""] * len(lines[0])]
    if form["kind"] == "jsonl":
        objects = (json.dumps(dict(zip(lines[0], line, strict=True))) if line else "" for line in lines[1:])
        return path.write_text("\n".join(objects), encoding="utf-8-sig" if form["bom"] else "utf-8")
    lines = [["Results of the night run"], []] * form["title"] + lines
    if form["kind"] == "xlsx":
        book = openpyxl.Workbook()
        for line in lines:
            book.active.append(line)
        return book.save(path)
    text = "\ufeff" * form["bom"]
    for n, line in enumerate(lines):
        quoting = csv.QUOTE_ALL if form["quoted"] else csv.QUOTE_MINIMAL
        csv.writer(buffer := io.StringIO(), delimiter=form["delimiter"], quoting=quoting).writerow(line)
        text += (
            buffer.getvalue()[:-2]
            + form["delimiter"] * form["trailing"]
            + form["ends"][n % len(form["ends"])]
        )
    return path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())


@given(st.integers(0, 10**6), FORM, FORM)
@settings(max_examples=80)
def test_any_mix_of_forms_gives_the_same_tallies(seed, by_day, by_night):
    rows = clean_rows(seed)
    data = {"correlated_by": "track", "burst": 1, "actual": "label", "predicted": "score >= 0.5"}
    data |= {"exposure": {"km": "km"}, "conditions": {"light": ["day", "night"]}}
    requirements = [
        {"id": "M", "criterion": "miss_rate <= 1%", "per": "light", "where": "km > 1000"},
        {"id": "F", "criterion": "false_alarms <= 1 per km", "per": "light"},
    ]
    with tempfile.TemporaryDirectory() as folder:
        for light, form in (("day", by_day), ("night", by_night)):
            own = Path(folder) / (f"light={light}" if form["hive"] else light)
            own.mkdir()
            save([row for row in rows if row[3] == light], form, own / f"part.{form['kind']}")
        misses, alarms = acceptance.check(
            {"data": {"t": data | {"path": folder}}, "requirements": requirements}
        ).requirements
    for light, missed, alarmed in zip(("day", "night"), misses.slices, alarms.slices, strict=True):
        own = [row for row in rows if row[3] == light]
        trials = [row for row in own if row[1] and row[4] > 1000]
        assert (missed.events, missed.trials) == (sum(row[2] < 0.5 for row in trials), len(trials))
        assert missed.clusters == len({row[0] for row in trials})
        assert alarmed.events == sum(not row[1] and row[2] >= 0.5 for row in own)
        assert alarmed.exposure == sum(row[4] for row in own)
    assert misses.rows_read == len(rows) == misses.rows_counted + misses.left_out[0].rows
    assert misses.rows_counted == sum(row[4] > 1000 for row in rows)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("label,score\n2 × 1,0.9\nlabel,score\n1,0.1\n", (1, 3)),
        ("label,score\n2 × 1,0.9\nscore,label\n0.1,1\n", (1, 3)),
        ("label,score\n2 × 1,0.9\n\ufefflabel,score\n1,0.1\n", (1, 3)),
        ("label,score\n2 × 1,0.9\n , \n1,0.1", (1, 3)),
        ("sep=;\nlabel;score\n1;0,9\n1;0,1\n", (1, 2)),
        ("label;score\n500 × 1;1\n1;0,4\n", (1, 501)),
        ("note,label,score\n#N/A,1,0.1\n# x,1,0.1\n,1,0.9\n", (2, 3)),
        (",label,score\n0,1,0.1\n1,1,0.9\n", (1, 2)),
        ('label, score, note\n1, 0.1, "a, b"\n1, 0.9, c\n', (1, 2)),
        ("label,score\n1,−0.7\n1,1e0\n1,inf\n1,-inf\n", (2, 4)),
    ],
)
def test_untidy_text_is_read_as_it_was_meant(counts, table, expected):
    assert counts(table) == expected


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("label;score\n1;12.500\n", ["t.csv", "score", "line 2", "decimal"]),
        ("label;score\n1;0,5\n1;0.5\n", ["t.csv", "score", "decimal"]),
        ('label,score\n1,"0,9"\n', ["line 2", "decimal: comma"]),
        ('label,score,note\n1,0.9,"a\n1,0.1,b\n1,0.1,c\n', ["t.csv:2", "stray quote"]),
        ("label,score,note\n1,0.9,a\n1,0.\n", ["t.csv:3", "cut short"]),
        ("label,score,Score\n1,0.9,0.1\n", ["two columns", "score"]),
        ("label,scor\n1,0.9\n", ["no column 'score'", "'scor'"]),
        ("label,score\n1,0.9\n1,#DIV/0!\n", ["line 3", "#DIV/0!", "replace"]),
        ("label,score\n1,0.9\n\n\n1,NA\n", ["line 5", "'NA'"]),
        ("", ["t.csv", "empty"]),
        ("label,score,ort\n1,0.9,Köln\n".encode("cp1252"), ["t.csv", "encoding"]),
        ("label,score\n1,0.9\n".encode("utf-16"), ["t.csv", "utf-16"]),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused_with_its_cause(refusal, table, words):
    message = refusal(table)
    assert all(word in message for word in words), message


def test_read_settles_what_the_file_leaves_open(counts):
    assert counts("label;score\n1;0.250\n1;1.250\n", {"read": {"decimal": "point"}}) == (1, 2)
    assert counts("label,score\n1,0.1\n".encode("utf-16"), {"read": {"encoding": "utf-16"}}) == (1, 1)
    assert counts("label score\n1 0.1\n", {"read": {"delimiter": "space"}}) == (1, 1)
    assert counts("label,score\n1,0.1\nlabel,score\n1,0.9\n", {"read": {"header_row": 3}}) == (0, 1)


def test_replaced_and_filled_cells_are_counted(check):
    data = {"replace": {"score": {"n/a": "", "HIGH": 1}}, "fill": {"score": "-inf"}}
    result = check("label,score\n2 × 1,N/A\n1,\n4 × 1,high\n", data, whole=True)
    assert (result.requirements[0].slices[0].events, result.requirements[0].slices[0].trials) == (3, 7)
    assert [(each.old, each.cells) for each in result.data[0].replaced] == [("n/a", 2), ("HIGH", 4)]
    assert [(each.new, each.cells) for each in result.data[0].filled] == [("-inf", 3)]


def test_a_float32_score_at_the_threshold_is_a_detection(counts, write):
    frame = pd.DataFrame({"label": 1, "score": np.array([0.7, 0.69], dtype=np.float32)})
    frame.to_parquet("narrow.parquet")
    frame.assign(score=[0.7, 0.69]).to_parquet("wide.parquet")
    data = {"predicted": "score >= 0.7", "conditions": {"score": {"edges": [0, 0.7, 1]}}}
    assert counts(frame, data) == (1, 2)
    assert counts(None, data | {"path": "*.parquet"}, per="score") == {"[0, 0.7)": (2, 2), "[0.7, 1]": (0, 2)}


def test_a_nan_in_parquet_is_no_detection(refusal, write):
    pq.write_table(pa.table({"label": [1, 1], "score": [0.9, float("nan")]}), "t.parquet")
    assert "'score' is empty or NaN in row 2" in refusal(None, {"path": "t.parquet"})


def test_a_name_with_brackets_is_no_glob(counts, write):
    write("run1.csv", "label,score\n1,0.9\n")
    write("run[1].csv", "label,score\n1,0.1\n")
    assert counts(None, {"path": "run[1].csv"}) == (1, 1)


def test_a_column_of_the_file_beats_a_folder_of_its_name(counts, write):
    write("r/light=day/a.csv", "label,score,light\n1,0.1,night\n")
    write("r/light=day/b.csv", "label,score\n1,0.9\n")
    write("r/_SUCCESS", "")
    assert counts(None, {"path": "r", "conditions": {"light": "seen"}}, per="light") == {
        "day": (0, 1),
        "night": (1, 1),
    }


def test_lines_are_counted_within_each_file(check, refusal, write):
    write("r/a.csv", "label,score\n3 × 1,0.9\n")
    write("r/b.csv", "label,score\n1,0.9\n1,0.1\n\n")
    assert [(row.file, row.line) for row in check(None, {"path": "r"}).failing_rows] == [("r/b.csv", 3)]
    write("r/c.csv", "label,score\n1,\n")
    assert "c.csv: 'score' is empty or NaN in line 2" in refusal(None, {"path": "r"})


@pytest.mark.parametrize("name", ["t.parquet", "t.xlsx", "t.csv.gz", "t.jsonl"])
def test_a_corrupt_or_missing_file_gets_one_line(refusal, write, name):
    assert refusal(None, {"path": name}) == f"there is no file {name}. Check the path."
    write(name, b"PAR1 not what it says")
    message = refusal(None, {"path": name})
    assert message.startswith(name) and "\n" not in message


def test_a_workbook_says_which_sheet_where_that_is_open(counts, refusal, write):
    book = openpyxl.Workbook()
    for title, score in (("day", 0.9), ("night", 0.1)):
        sheet = book.create_sheet(title)
        sheet.append(["label", "score"])
        sheet.append([True, score])
    book.save("t.xlsx")
    assert "sheet: [day, night]" in refusal(None, {"path": "t.xlsx"})
    assert counts(None, {"path": "t.xlsx", "read": {"sheet": ["Day", "night"]}}) == (1, 2)
    book["day"]["B2"] = "=1/0"
    book.save("t.xlsx")
    assert "t.xlsx[day]" in refusal(None, {"path": "t.xlsx", "read": {"sheet": "day"}, "fill": {"score": 1}})


@pytest.mark.parametrize(
    "spell",
    [
        lambda t: t,
        lambda t: t.dt.strftime("%Y-%m-%dT%H:%M:%S"),
        lambda t: t.dt.strftime("%d.%m.%Y %H:%M"),
        lambda t: t.dt.strftime("%m/%d/%Y %I:%M %p"),
        lambda t: t.dt.strftime("%d %b %Y %H:%M:%S"),
    ],
)
def test_dates_and_times_in_any_usual_notation(counts, spell):
    when = pd.to_datetime(
        pd.Series(["2024-03-01 06:00", "2024-03-20 21:30", "2024-03-31 23:00", "2024-04-02 12:00"])
    )
    frame = pd.DataFrame({"label": 1, "score": [0.9, 0.1, 0.1, 0.9], "at": spell(when)})
    table = frame if spell(when) is when else frame.to_csv(index=False)
    assert counts(table, where="at between '2024-03-02' and '2024-03-31'") == (2, 2)
    hours = {
        "conditions": {
            "hour": {"column": "at", "edges": ["00:00", "18:00", "24:00"], "labels": ["day", "late"]}
        }
    }
    assert counts(table, hours, per="hour") == {"day": (0, 2), "late": (2, 2)}


def test_a_dataframe_with_a_zone_keeps_its_clock(counts):
    frame = pd.DataFrame(
        {"label": [1], "score": 0.1, "at": pd.Timestamp("2024-03-01 23:30", tz="America/New_York")}
    )
    assert counts(frame, where="at >= '20:00'") == counts(frame.to_csv(), where="at >= '20:00'") == (1, 1)


def test_an_empty_json_lines_file_has_no_rows(counts, write):
    write("r/a.jsonl", '{"label": 1, "score": 0.9}\n')
    write("r/b.jsonl", "")
    assert counts(None, {"path": "r"}) == (0, 1)


def test_a_date_that_reads_both_ways_is_refused(counts, refusal):
    table = "label,score,at\n1,0.1,03/04/2024\n"
    assert "dates: day-first" in refusal(table, where="at >= '2024-04-01'")
    assert counts(table, {"read": {"dates": "day-first"}}, where="at >= '2024-04-01'") == (1, 1)


def test_total_as_an_ordinary_value_is_no_row_of_totals(counts):
    assert counts("label,score,occlusion\n1,0.9,none\n1,0.1,total\n") == (1, 2)
    assert counts("occlusion,label,score\ntotal,1,0.9\ntotal,1,0.1\n") == (1, 2)


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t.parquet", "t.xlsx", None])
def test_in_a_table_of_one_column_an_empty_cell_is_no_empty_row(counts, refusal, write, name):
    frame = pd.DataFrame({"score": [0.9, None, 0.9]})
    frame.to_csv("t.csv", index=False)
    frame.to_json("t.jsonl", orient="records", lines=True)
    frame.to_parquet("t.parquet")
    frame.to_excel("t.xlsx", index=False)
    table, data = None if name else frame, {"actual": True, "path": name}
    assert counts(table, data | {"fill": {"score": "-inf"}}) == (1, 3)
    if name != "t.xlsx":
        assert "'score' is empty" in refusal(table, data)


def test_empty_lines_of_a_single_column_are_rows_only_under_fill(counts):
    assert counts("score\n0.9\n\n0.9\n\n", {"actual": True}) == (0, 2)
    assert counts("score\n0.9\n\n0.9\n\n", {"actual": True, "fill": {"score": 0}}) == (1, 3)


@pytest.mark.parametrize("suffix", ["parquet", "jsonl"])
def test_a_column_may_have_a_name_that_the_engine_uses(check, write, suffix):
    for light, score in (("day", 0.9), ("night", 0.1)):
        write(name := f"r/light={light}/a.{suffix}", "")
        frame = pd.DataFrame({"label": [1], "score": score, "file_index": 7, "n": 9, "s": 9})
        frame.to_parquet(name) if suffix == "parquet" else frame.to_json(name, orient="records", lines=True)
    result = check(
        None, {"path": "r", "correlated_by": "file_index", "conditions": {"light": "seen"}}, per="light"
    )
    assert [s.events for s in result.slices] == [0, 1]
    assert result.failing_rows[0].file == f"r/light=night/a.{suffix}"


def test_the_first_failing_rows_of_many_parquet_files_are_those_of_the_first(check, write):
    for n, rows in enumerate([200_000, 9, 10, 11]):
        frame = pd.DataFrame({"label": 1, "score": np.where(np.arange(rows) < rows - 9, 0.9, 0.1)})
        frame.to_parquet(f"{n}.parquet")
    for _ in range(5):
        found = check(None, {"path": "*.parquet"}).failing_rows
        assert [(row.file, row.line) for row in found] == [("0.parquet", 199_992 + n) for n in range(5)]
