import csv
import io
import json
import math
from pathlib import Path

import pytest
from box_scenes import box, truth_file, write
from click.testing import CliRunner

import acceptance
from acceptance.cli import commands

FILES = ["--format", "coco", "--truth", "gt.json", "--detections", "det.json"]
RELEASE = """
data:
  people: &people
    boxes: {format: coco, truth: ../gt.json, detections: ../det.json, classes: person}
    correlated_by: none
    predicted: score >= 0.5
  cars: {<<: *people, boxes: {format: coco, truth: ../gt.json, detections: ../det.json, classes: car}}
requirements: [{id: A, data: people, criterion: miss_rate <= 1%}]
"""


@pytest.fixture(autouse=True)
def scene(tmp_path, monkeypatch):
    truth = truth_file([box(1, remark="=1+1"), box(2, remark="-3")], 2)
    detections = [box(1, score=0.1 + 0.2), box(2, category=2, score=0.5)]
    write(tmp_path, {"gt.json": truth, "det.json": detections, "specs/release.yaml": RELEASE})
    monkeypatch.chdir(tmp_path)


def run(*args):
    return CliRunner().invoke(commands, ["match", *args])


def test_the_csv_keeps_every_digit_and_holds_no_formula():
    rows = list(csv.DictReader(io.StringIO(run(*FILES, "--csv", "-").stdout)))
    assert [row["kind"] for row in rows] == ["object", "object", "detection", "image", "image"]
    assert [float(row["score"]) for row in rows] == [0.1 + 0.2, -math.inf, 0.5, -math.inf, -math.inf]
    assert [row["remark"] for row in rows] == ["'=1+1", "-3", "", "", ""]


def test_the_summary_counts_each_class():
    done = run(*FILES, "--json", "out.json")
    assert "person 2 1 0" in " ".join(done.stdout.split())
    assert json.loads(Path("out.json").read_text())["classes"] == [
        {"name": "car", "objects": 0, "matched": 0, "unmatched_detections": 1},
        {"name": "person", "objects": 2, "matched": 1, "unmatched_detections": 0},
    ]


def test_a_requirement_file_supplies_the_boxes():
    assert run("specs/release.yaml", "cars", "--csv", "out.csv").exit_code == 0
    assert [line.split(",")[0] for line in Path("out.csv").read_text().split("\n")[1:3]] == [
        "detection",
        "image",
    ]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "give either"),
        (["specs/release.yaml", "--iou", "0.7"], "give either"),
        (["specs/release.yaml"], "Name one of people, cars"),
        (["specs/release.yaml", "car"], "Did you mean 'cars'"),
        (FILES[:4], "detections: this is missing"),
        ([*FILES, "--iou", "0"], "above 0"),
        ([*FILES[:5], "none.json"], "none.json: cannot read it"),
        ([*FILES, "--csv", "gt.json"], "would be overwritten"),
    ],
)
def test_bad_usage_exits_2(args, message):
    done = run(*args)
    assert (done.exit_code, message in done.stderr) == (2, True), done.stderr


def test_options_give_a_limit_for_each_class_and_a_tables_names():
    rows = "n,class,x,y,score\n1,car,{0},0,1\n1,person,{0},9,1\n"
    write(Path(), {"gt.csv": rows.format(0), "det.csv": rows.format(1)})
    files = ["--format=table", "--truth=gt.csv", "--detections=det.csv", "--column=image=n"]
    assert "car 1 1 0 person 1 0 1" in " ".join(run(*files, "--within=car=2", "--within=0.5").stdout.split())


def test_python_gives_the_same_table():
    matched = acceptance.match(format="coco", truth=Path("gt.json"), detections="det.json", iou=0.5)
    matched.to_csv("out.csv")
    assert Path("out.csv").read_text() == run(*FILES, "--csv", "-").stdout
    assert matched.to_frame().query("actual")["score"].tolist() == [0.1 + 0.2, -math.inf]
    with pytest.raises(acceptance.InputError, match="Did you mean 'classes'"):
        acceptance.match(format="coco", truth="gt.json", detections="det.json", clases="car")
