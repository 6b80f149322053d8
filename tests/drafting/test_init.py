import gzip
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import acceptance
from acceptance.cli import commands
from acceptance.drafting import quoting
from acceptance.spec.expressions.parsing import parse_expression
from acceptance.spec.expressions.tree import Column

ROWS = [
    (n // 2, int(n % 10 < 8), 0.25 if n % 50 == 0 else 0.75, ("day", "night")[n % 4 // 2]) for n in range(200)
]
FRAME = pd.DataFrame(ROWS, columns=["track", "label", "score", "lighting"])
CSV = FRAME.to_csv(index=False, lineterminator="\n")


@pytest.fixture(autouse=True)
def _in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*args):
    return CliRunner().invoke(commands, [str(arg) for arg in args])


def drafted(*args):
    result = run("init", *args)
    assert result.exit_code == 0, result.output
    return Path("requirements.yaml").read_text(encoding="utf-8")


def data_set(text):
    return next(iter(yaml.load(text, yaml.BaseLoader)["data"].values()))


def confirmed(text, cluster="none", limit="50%", threshold="0.5"):
    """The slices of the draft's first requirement, once its reader has filled it in."""
    text = text.replace("correlated_by: TODO", f"correlated_by: {cluster}")
    text = text.replace(
        "weigh: TODO", "" if cluster == "none" and "by: row" not in text else "largest_cluster: 400"
    )
    text = re.sub(r"(criterion: .*)TODO", rf"\g<1>{limit}", text).replace(">= TODO", f">= {threshold}")
    Path("requirements.yaml").write_text(text, encoding="utf-8")
    return acceptance.check("requirements.yaml").requirements[0].slices


def counts(slices):
    return {"/".join(s.slice.values()): (s.events, s.trials or s.exposure) for s in slices}


def workbook(name, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    book.save(name)


def split_into_folders(name):
    for lighting, rows in FRAME.groupby("lighting"):
        Path(name, f"lighting={lighting}").mkdir(parents=True)
        rows.drop(columns="lighting").to_parquet(
            Path(name, f"lighting={lighting}", "part.parquet"), index=False
        )


HEADER = list(FRAME.columns)
GERMAN = FRAME.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
FORMS = {
    "plain.csv": lambda name: Path(name).write_text(CSV),
    "german.csv": lambda name: Path(name).write_bytes(f"\ufeffKampagne, März;;;\r\n;;;\r\n{GERMAN}".encode()),
    "tabs.tsv": lambda name: FRAME.to_csv(name, sep="\t"),
    "mixed ends.csv": lambda name: Path(name).write_bytes(CSV.replace("\n", "\r\n\n", 3).encode()),
    "run[1].csv.gz": lambda name: Path(name).write_bytes(gzip.compress(CSV.encode())),
    "t.jsonl": lambda name: FRAME.to_json(name, orient="records", lines=True),
    "t.parquet": FRAME.to_parquet,
    "titled.xlsx": lambda name: workbook(name, Notes=[["Read me"]], Results=[["Week 12"], [], HEADER, *ROWS]),
    "sheets.xlsx": lambda name: workbook(name, Monday=[HEADER, *ROWS[:80]], Tuesday=[HEADER, *ROWS[80:]]),
    "hive": split_into_folders,
}


@pytest.mark.parametrize("name", FORMS)
def test_a_table_in_any_form_gives_a_draft_that_counts_every_row(name):
    FORMS[name](name)
    text = drafted(name)
    assert "likely track" in text
    assert counts(confirmed(text, "track")) == {"day": (2, 80), "night": (2, 80)}


def test_files_with_the_same_columns_make_one_data_set():
    FRAME[:50].to_csv("a.csv", index=False)
    FRAME[50:].iloc[:, ::-1].to_csv("b.csv", index=False)
    assert counts(confirmed(drafted("a.csv", "b.csv"))) == {"day": (2, 80), "night": (2, 80)}


@pytest.mark.parametrize("left", ["correlated_by: TODO", "weigh: TODO", "miss_rate <= TODO", "score >= TODO"])
def test_a_draft_cannot_pass_while_one_todo_is_left(left):
    Path("t.csv").write_text(CSV)
    text = drafted("t.csv")
    answers = {
        "correlated_by: TODO": "track",
        "weigh: TODO": "clusters",
        "miss_rate <= TODO": "50%",
        "score >= TODO": "0.5",
    }
    for question, answer in answers.items():
        text = text if question == left else text.replace(question, question.replace("TODO", answer))
    Path("requirements.yaml").write_text(text)
    line = next(n for n, written in enumerate(text.splitlines(), 1) if left in written)
    result = run("check", "requirements.yaml")
    assert result.exit_code == 2
    assert re.fullmatch(rf"requirements.yaml:{line}: .*replace TODO.*\n", result.output)


def test_a_value_that_first_occurs_late_is_declared():
    Path("t.csv").write_text("miss,weather\n" + "0,clear\n" * 30_000 + "1,fog\n0, Clear\n")
    assert data_set(drafted("t.csv"))["conditions"] == {"weather": ["clear", "fog"]}


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("TP,FN,FP,TN\n43,3,4,55\n", (3, 46)),
        ("truth,prediction\nperson,person\nperson,none\nnone,none\n", (1, 2)),
        ("y_true,y_pred\n1,1\n1,0\n0,1\n", (1, 2)),
        ("id,detected\n1,yes\n2,no\n3,yes\n", (1, 3)),
        ("label,confidence\n1,0.9\n1,\n0,0.1\n", (1, 2)),
        ("case,result\na,Pass\nb,fail\nc,timeout\nd,pass\n", (2, 4)),
        ("case,passed\na,true\nb,false\n", (1, 2)),
        ("batch,failures,trials\na,2,100\nb,3,150\n", (5, 250)),
        ("drive,speed_km_h,distance_km,phantom brakes\na,50,100.5,0\nb,50,200,2\n", (2, 300.5)),
    ],
    ids=lambda value: value.partition("\n")[0] if isinstance(value, str) else "",
)
def test_the_usual_kinds_of_table_are_recognised(table, expected):
    Path("t.csv").write_text(table)
    assert list(counts(confirmed(drafted("t.csv"))).values()) == [expected]


@pytest.mark.parametrize("table", ["a,b\n1.5,x\n2.5,y\n", "score\n0.9\n0.8\n", "label,score\n"])
def test_where_nothing_shows_what_a_failure_is_the_draft_asks(table):
    Path("t.csv").write_text(table)
    with pytest.raises(acceptance.InputError, match="replace TODO"):
        confirmed(drafted("t.csv"))


def test_awkward_names_and_values_stay_text():
    values = ["NO", "a: b, c", "#1 [x]", "it's {so}", "*star", '"quoted"']
    names = ["Miss`ed? miss", "Weather\n# type: 'x'"]
    pd.DataFrame([(n == 0, value) for value in values for n in range(2)], columns=names).to_parquet(
        "t.parquet"
    )
    assert counts(confirmed(drafted("t.parquet"))) == dict.fromkeys(values, (1, 2))


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=8).filter(str.strip))
def test_any_name_is_read_back_as_it_was(name):
    assert yaml.load(f"a: [{quoting.scalar(name)}]", yaml.BaseLoader) == {"a": [name]}
    assert parse_expression(quoting.column(name)) == Column(name)


def test_paths_start_from_the_drafts_own_folder():
    Path("t.csv").write_text(CSV)
    assert run("init", "t.csv", "-o", "gate/release.yaml").exit_code == 0
    assert data_set(Path("gate/release.yaml").read_text())["path"] == "../t.csv"


def test_another_encoding_is_named_on_the_command_line_and_kept_in_the_draft():
    Path("t.csv").write_bytes("miss;Straße\n0;naß\n1;naß\n0;trocken\n".encode("cp1252"))
    assert "--read encoding=cp1252" in run("init", "t.csv").output
    assert counts(confirmed(drafted("t.csv", "--read", "encoding=cp1252"))) == {
        "naß": (1, 2),
        "trocken": (0, 1),
    }


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("gone.csv", None, "no file"),
        ("t.csv", b"", "names of columns"),
        ("t.csv", b"1,2\n3,4\n", "names of columns"),
        ("t.csv", b"a,b\n1,2\n1,2,3\n", "t.csv:3"),
        ("t.csv", b"\0\1\2", "not a text table"),
        ("t.parquet", b"PAR1", "not a whole Parquet"),
        ("t.xlsx", b"PK", "damaged"),
        ("t.json", b'[{"a": 1},\n{"a": 2}', "JSON document"),
    ],
)
def test_a_table_that_cannot_be_read_gets_one_line_and_no_draft(name, content, says):
    if content is not None:
        Path(name).write_bytes(content)
    result = run("init", name)
    assert (result.exit_code, result.output.count("\n")) == (2, 1)
    assert says in result.output
    assert not Path("requirements.yaml").exists()


@pytest.mark.parametrize(
    ("args", "kept"), [(["t.csv"], "requirements.yaml"), ([], "example.yaml"), ([], "example.csv")]
)
def test_no_file_is_ever_overwritten(args, kept):
    Path("t.csv").write_text(CSV)
    Path(kept).write_text("mine")
    assert run("init", *args).exit_code == 2
    assert Path(kept).read_text() == "mine"
    assert {path.name for path in Path().iterdir()} == {"t.csv", kept}


def test_with_no_data_it_writes_an_example_that_passes():
    assert "acceptance check example.yaml" in run("init").output
    assert run("check", "example.yaml").exit_code == 0


def test_kitti_is_drafted_by_track(real_data):
    text = drafted(real_data / "kitti" / "pedestrians.csv")
    assert "likely track" in text
    found = counts(confirmed(text, "track")).values()
    assert tuple(map(sum, zip(*found, strict=True))) == (2819, 10_124)


def test_waymos_log_and_mileage_are_joined_by_city(real_data):
    text = drafted(*(real_data / "waymo" / name for name in ("sgo_crashes.csv", "ro_miles_per_location.csv")))
    found = counts(confirmed(text, limit="2"))
    assert (found["PHOENIX"], found["ATLANTA"]) == ((28, 37_492_000), (0, 56_000))


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("kaist/pedestrians.csv", ["{events: miss_MLPD}", "light: [day, night]"]),
        ("asah/aSAH.csv", ["actual: outcome == 'Poor'", "predicted: s100b >= TODO"]),
        ("smirk/verification_slices.csv", ["counts: {tp: TP, fn: FN, fp: FP}", "per: slice"]),
        ("smirk/requirement_counts.csv", ["{events: numerator, trials: denominator}"]),
        (
            "california-dmv/mileage.csv",
            ['{miles: "`ANNUAL TOTAL`"}', "likely VIN NUMBER", "per: manufacturer"],
        ),
        ("waymo/collision_counts.csv", ['{events: "`Waymo Count`"}', "exposure: {km: TODO}"]),
        ("waymo/sgo_crashes.csv", ["exposure_from: TODO", "per: location"]),
        ("waymo/ro_miles_per_location.csv", ["(Millions)` * 1e6", "{events: TODO}"]),
    ],
)
def test_each_real_table_gets_a_draft_whose_only_errors_are_its_todos(real_data, name, lines):
    text = drafted(real_data / name)
    assert [line for line in lines if line not in text] == []
    assert all("replace TODO" in error for error in run("lint", "requirements.yaml").output.splitlines())
