import json
import math
import re

import pandas as pd
import pytest
from box_scenes import cells, crowded_scene, doubts, match_coco, match_files, matches_of, write

import acceptance
from acceptance.errors import InputError
from acceptance.spec.boxes import WAYS_IN

MISS = -math.inf
SIDES = ("left", "top", "width", "height")
WRITERS = {
    "csv": lambda table, path: table.to_csv(path, index=False),
    "tsv": lambda table, path: table.to_csv(path, index=False, sep=";", decimal=","),
    "parquet": lambda table, path: table.to_parquet(path),
    "jsonl": lambda table, path: table.to_json(path, orient="records", lines=True),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
}
TRUTH, DETECTIONS = "image,class,x,y\n1,car,20,0\n", "image,class,x,y,score\n1,car,21,0,0.9\n"


def tables(folder, truth, detections, **keys):
    return match_files(folder, "table", {"gt.csv": truth, "det.csv": detections}, "gt.csv", "det.csv", **keys)


@pytest.mark.parametrize(("seed", "ending"), list(enumerate(WRITERS, 1)))
def test_a_table_gives_the_matches_of_the_same_scene_in_coco(tmp_path, seed, ending):
    truth, detections = crowded_scene(2 * seed + 1)
    for name, records in (("gt", truth["annotations"]), ("det", detections)):
        table = pd.DataFrame(records).drop(columns="id", errors="ignore")
        table[list(SIDES)] = table.pop("bbox").tolist()
        table["label"] = [f"class {number - 1}" for number in table.pop("category_id")]
        WRITERS[ending](table, tmp_path / f"{name}.{ending}")
    keys = {"columns": {"image": "image_id", "class": "Label"}, "images": list(map(str, range(1, 14)))}
    matched = match_files(tmp_path, "table", {}, f"gt.{ending}", f"det.{ending}", **keys)
    assert matches_of(matched) == matches_of(match_coco(tmp_path, truth, detections))


def test_a_detection_takes_the_nearest_object_within_its_classs_distance_whatever_the_height(tmp_path):
    truth = "frame,class,x,y,z\n1,car,20,0,0\n1,car,23,0,0\n1,person,3,4,0\n2,person,11.8,0,0\n"
    detections = "frame,class,x,y,z,score\n1,car,22,0,9,0.9\n1,person,3,5,0,0.8\n2,person,12.3,0,0,0.7\n"
    matched = tables(
        tmp_path, truth, detections, columns={"image": "frame"}, within={"car": "2", "others": "0.5"}
    )
    assert cells(matched, "object", "score") == [MISS, 0.9, MISS, 0.7]
    assert cells(matched, "object", "position_error") == [None, 1, None, pytest.approx(0.5)]
    assert (cells(matched, "object", "distance")[2], cells(matched, "detection", "y")) == (5, [5])
    assert cells(matched, "image", "frame") == [1, 2]
    assert [(each.name, each.matched) for each in matched.by_class()] == [("car", 1), ("person", 1)]


def test_corners_attributes_and_a_row_that_only_names_its_image(tmp_path):
    truth = "image,x1,y1,x2,y2,width,pose,code\na.jpg,0,0,10,20,640,upright,007\nb.jpg,,,,,,,\n"
    detections = "image,x1,y1,x2,y2,conf\nval/a.png,0,0,10,20,0.9\nval/c.png,0,0,5,5,0.8\nval/d.png,,,,,\n"
    columns = {"left": "x1", "top": "y1", "right": "x2", "bottom": "y2", "score": "conf"}
    matched = tables(tmp_path, truth, detections, columns=columns)
    row = [cells(matched, "object", name)[0] for name in ("class", "score", "width", "pose", "code")]
    assert row == ["object", 0.9, 10, "upright", "007"]
    assert (len(cells(matched, "image", "image")), cells(matched, "detection", "pose")) == (4, [None])


def test_frames_and_tracks_restart_in_each_sequence(tmp_path):
    truth = "sequence,image,track,x,y\na,1,7,0,0\nb,1,7,50,0\n"
    matched = tables(tmp_path, truth, "sequence,image,x,y,score\na,1,50,0,0.9\nb,1,50,0,0.8\n", within="1")
    assert (cells(matched, "object", "score"), cells(matched, "object", "track")) == (
        [MISS, 0.8],
        ["a/7", "b/7"],
    )
    assert cells(matched, "detection", "cluster") == ["sequence a"]


def test_a_listed_image_belongs_to_its_sequence(tmp_path):
    files = ("sequence,image,x,y\na,1,0,0\n", "sequence,image,x,y,score\na,1,0,0,0.9\n")
    matched = tables(tmp_path, *files, within="1", images=["a/1", "a/2"])
    assert cells(matched, "image", "cluster") == ["sequence a"] * 2
    with pytest.raises(InputError, match="the image '2' is in no sequence"):
        tables(tmp_path, *files, within="1", images=["1", "2"])


@pytest.mark.parametrize("remark", ["one\ntwo", "one\r\ntwo", "one,\n2,3", "back\\slash\n\nthree"])
def test_a_cell_of_the_first_row_may_hold_a_line_break(tmp_path, remark):
    matched = tables(
        tmp_path, f'image,x,y,remark\n1,0,0,"{remark}"\n2,0,0,\n', "image,x,y,score\n", within="1"
    )
    assert cells(matched, "object", "remark") == [remark, None]


def test_files_that_share_their_frame_numbers_are_in_doubt_until_each_is_a_sequence(tmp_path):
    files = {"gt/a.csv": TRUTH, "gt/b.csv": TRUTH, "det/a.csv": DETECTIONS + "1,car,20,0,0.8\n"}
    files["det/b.csv"] = "image,class,x,y,score\n1,car,90,0,0.7\n"
    assert "sequence: _file" in doubts(match_files(tmp_path, "table", files, within="2"))["shared-ids"]
    apart = match_files(tmp_path, "table", files, within="2", columns={"sequence": "_file"})
    assert (cells(apart, "object", "score"), apart.doubts) == ([0.9, MISS], ())


def test_a_float32_score_meets_the_threshold_that_it_is_written_as(tmp_path):
    table = pd.DataFrame({"image": [1], "x": [20.0], "y": [0.0], "score": [0.7]}).astype("float32")
    table.to_parquet(tmp_path / "det.parquet")
    matched = match_files(tmp_path, "table", {"gt.csv": TRUTH}, "gt.csv", "det.parquet", within="1")
    assert cells(matched, "object", "score") == [0.7]


def test_a_class_that_the_truth_lacks_can_be_judged(tmp_path):
    matched = tables(tmp_path, TRUTH, DETECTIONS + "1,bus,5,5,0.8\n", within="2", names="bus")
    assert cells(matched, "detection", "class") == ["bus"]


def test_a_table_without_detections_is_in_doubt(tmp_path):
    matched = tables(tmp_path, TRUTH, "image,class,x,y,score\n", within="2")
    assert (cells(matched, "object", "score"), list(doubts(matched))) == ([MISS], ["missing-results"])


def test_check_reads_the_tables_as_the_data_set_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (("gt.csv", TRUTH + "2,car,5,0\n"), ("det.csv", DETECTIONS)):
        (tmp_path / name).write_text(text.replace("car", "café"), "cp1252")
    boxes = {"format": "table", "truth": "gt.csv", "detections": "det.csv", "within": "2 m"}
    data = {"boxes": boxes, "read": {"encoding": "cp1252"}, "correlated_by": "none", "predicted": "score > 0"}
    result = acceptance.check(
        {"data": {"t": data}, "requirements": [{"id": "R", "criterion": "recall >= 90%"}]}
    )
    assert [(each.events, each.trials) for each in result.requirements[0].slices] == [(1, 2)]


@pytest.mark.parametrize(
    ("truth", "detections", "keys", "message"),
    [
        (TRUTH, DETECTIONS, {"within": None}, "no column 'left'.*add  within: 2"),
        (TRUTH, TRUTH, {}, r"det\.csv: there is no column 'score'"),
        (TRUTH.replace("image", "frame"), DETECTIONS, {}, r"columns: \{image: NAME}"),
        (TRUTH, DETECTIONS, {"columns": {"track": "uid"}}, "no column 'uid'"),
        (TRUTH + "2,car,,3\n", DETECTIONS, {}, r"gt\.csv:3: 'x' is empty"),
        (TRUTH + "2,,4,3\n", DETECTIONS, {}, r"gt\.csv:3: 'class' is empty"),
        (TRUTH + ",car,4,3\n", DETECTIONS, {}, r"gt\.csv:3: 'image' is empty"),
        (TRUTH, DETECTIONS + "\n2,car,1,1,high\n", {}, r"det\.csv:4: 'score' is 'high'"),
        (TRUTH, DETECTIONS + "1,bus,5,5,0.8\n", {}, "(?s)the class bus.*under 'names'"),
        (TRUTH + "1,bus,5,5\n", DETECTIONS, {"within": {"car": "2"}}, "'within' has no value for bus"),
        (TRUTH, DETECTIONS, {"within": {"cars": "2"}}, "Did you mean 'car'"),
        ("image,track,x,y\n1,7,0,0\n1,7,1,1\n", "image,x,y,score\n", {}, "track 7 is in this image twice"),
        ("image,sequence,x,y\n1,a,0,0\n1,b,1,1\n", "image,x,y,score\n", {}, "in several sequences"),
        ("image,x,y,ignore\n1,0,0,maybe\n", "image,x,y,score\n", {}, "'ignore' must be 1 or 0"),
    ],
)
def test_bad_tables_are_refused(tmp_path, truth, detections, keys, message):
    with pytest.raises(InputError, match=message):
        tables(tmp_path, truth, detections, **{"within": "2"} | keys)


VOC = '<?xml version="1.0"?>\n<annotation>\n<filename>a.jpg</filename></annotation>'
CORNERS = {"x1": 0, "y1": 0, "x2": 10, "y2": 20}
BDD100K = [{"name": "a.jpg", "labels": [{"category": "car", "score": 0.9, "box2d": CORNERS}]}]


@pytest.mark.parametrize("format", ["coco", "kitti", "mot", "yolo", "table"])
@pytest.mark.parametrize(
    ("truth", "name"), [("voc", "Pascal VOC"), ("voc/a.xml", "Pascal VOC"), ("bdd.json", "BDD100K")]
)
def test_a_format_that_is_not_read_is_named_with_the_way_in(tmp_path, format, truth, name):
    write(tmp_path, {"voc/a.xml": VOC, "bdd.json": json.dumps(BDD100K, indent=1), "det/a.txt": ""})
    with pytest.raises(InputError, match=f"this is {name}.*format: table"):
        match_files(tmp_path, format, {}, truth)


def test_the_way_in_for_bdd100k_works_as_the_message_writes_it(tmp_path):
    empty = [{"name": "b.jpg", "labels": []}, {"name": "c.jpg"}]
    write(tmp_path, {"gt.json": BDD100K + empty, "det.json": BDD100K + empty})
    columns, read = re.findall(r"\w+: \{.*?}", WAYS_IN["BDD100K"])
    boxes = f"{{format: table, truth: gt.json, detections: det.json, {columns}}}"
    data = f"{{boxes: {boxes}, {read}, correlated_by: image, predicted: score > 0}}"
    write(tmp_path, {"r.yaml": f"data: {{t: {data}}}\nrequirements: [{{id: R, criterion: recall >= 90%}}]"})
    matched = acceptance.match(tmp_path / "r.yaml").table
    assert [cells(matched, "object", name) for name in ("class", "iou")] == [["car"], [1]]
    assert cells(matched, "image", "image") == ["a.jpg", "b.jpg", "c.jpg"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"format": "pascal_voc"}, "Pascal VOC.*format: table"),
        ({"format": "BDD100K"}, "BDD100K.*format: table"),
        ({"format": "coco", "within": 2}, "'within' is for the formats kitti and table"),
        ({"within": 2, "iou": 0.5}, "not both"),
        ({"within": 0}, "above 0"),
        ({"iou": {"car": 70}}, "iou"),
        ({"iou": [0.5]}, "one for each class"),
        ({"columns": {"frame_no": "image"}}, "own name goes second"),
        ({"format": "yolo", "names": {1: "car"}}, "from 0 without a gap"),
    ],
)
def test_bad_keys_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        acceptance.match(**{"format": "table", "truth": "a", "detections": "b"} | keys)
