"""Box files that could hide a failure raise a doubt, and sound ones none. All scenes are made up."""

import json

import numpy as np
import pytest
from box_scenes import box, cells, doubts, match_coco, match_files, truth_file, write
from click.testing import CliRunner

import acceptance
from acceptance.cli import commands
from acceptance.errors import InputError
from acceptance.spec.boxes import Boxes
from acceptance.tables.boxes import match


def people(images):
    return [box(n, [n * 37 % 900, n * 11 % 400, 20, 50]) for n in images]


def seen(objects):
    return [each | {"score": 0.6 + n % 7 / 20} for n, each in enumerate(objects)]


def check(folder, boxes, criterion="false_alarms <= 10 per 100 images", **keys):
    paths = {side: str(folder / boxes[side]) for side in ("truth", "detections")}
    data = {"boxes": boxes | paths, "correlated_by": "none", "predicted": "score >= 0.5"} | keys
    result = acceptance.check({"data": {"t": data}, "requirements": [{"id": "R", "criterion": criterion}]})
    return result.requirements[0]


COCO = {"format": "coco", "truth": "gt.json", "detections": "det.json"}
MOT = {"format": "mot", "truth": "gt.txt", "detections": "det.txt"}
WALK = "".join(f"{frame},1,0,0,10,20,1,1,1\n" for frame in range(1, 101))


def test_a_detector_that_stopped_early_cannot_pass_on_false_alarms_until_that_is_accepted(tmp_path):
    write(tmp_path, {"gt.json": truth_file(people(range(1, 61)), 60), "det.json": seen(people(range(1, 21)))})
    held = check(tmp_path, COCO)
    assert (held.verdict, [doubt.id for doubt in held.doubts]) == ("inconclusive", ["missing-results"])
    assert "40 images from 21 to 60, of 60" in held.doubts[0].message
    assert check(tmp_path, COCO, accept={"missing-results": "the log shows 60 images"}).verdict == "pass"
    assert check(tmp_path, COCO, "miss_rate <= 10%").verdict == "fail"


@pytest.mark.parametrize(
    ("labelled", "detected", "message"),
    [
        (range(1, 301), [], "no detection at all in the 300 images"),
        (range(1, 101), range(1, 101), "200 images from 101 to 300"),
        (range(1, 301), [*range(1, 100), *range(125, 301)], "25 images from 100 to 124"),
        (range(1, 301), range(1, 301, 3), "200 of the 300 images that hold objects"),
    ],
    ids=["nothing", "empty images left out", "a lost batch", "every third image"],
)
def test_images_that_the_detector_may_never_have_seen_are_in_doubt(tmp_path, labelled, detected, message):
    shuffled = [{"id": n * 7 % 300 + 1} for n in range(300)]
    matched = match_coco(tmp_path, truth_file(people(labelled), shuffled), seen(people(detected)))
    assert message in doubts(matched)["missing-results"]


@pytest.mark.parametrize("occupied", [0.01, 0.1, 0.5, 1])
@pytest.mark.parametrize("seed", range(5))
def test_sound_scenes_raise_no_doubt(tmp_path, seed, occupied):
    rng = np.random.default_rng(seed)
    objects = people((1 + np.flatnonzero(rng.random(1000) < occupied)).tolist())
    detections = seen([each for each in objects if rng.random() < 0.8])
    assert not match_coco(tmp_path, truth_file(objects, 1000), detections).doubts


@pytest.mark.parametrize(
    ("folder", "keys"),
    [
        (
            "kitti",
            {"format": "kitti", "truth": "labels", "detections": "detections", "classes": "Pedestrian"},
        ),
        ("kaist", {"format": "coco", "truth": "KAIST_annotation.json", "detections": "MLPD_result.json"}),
        ("mot", MOT),
    ],
)
def test_public_files_raise_no_doubt(real_data, folder, keys):
    assert not match(Boxes(**keys), real_data / folder).doubts


def test_an_empty_file_among_several_sequences_is_in_doubt(tmp_path):
    line = "1,1,0,0,10,20,1"
    files = {"gt/a.txt": line, "gt/b.txt": line, "det/a.txt": "1,-1,0,0,10,20,0.9", "det/b.txt": ""}
    assert "sequence b, with 1 of 2" in doubts(match_files(tmp_path, "mot", files))["missing-results"]


def test_a_class_whose_detections_were_all_left_out_is_in_doubt(tmp_path):
    objects = people(range(1, 21)) + [each | {"category_id": 2} for each in people(range(1, 21))]
    keys = {"detection_classes": {"1": "person", "others": "none"}}
    matched = match_coco(tmp_path, truth_file(objects, 20), seen(objects), **keys)
    assert "no detection of car, so 20 objects" in doubts(matched)["missing-results"]


def test_labels_that_break_off_while_the_detector_goes_on_are_in_doubt(tmp_path):
    detections = "".join(f"{frame},-1,0,0,10,20,{0.5 + frame / 1000}\n" for frame in range(1, 151))
    matched = match_files(tmp_path, "mot", {"gt/a.txt": WALK, "det/a.txt": detections}, frames={"a": "150"})
    assert "no label in 50 images from a/101 to a/150" in doubts(matched)["missing-results"]


@pytest.mark.parametrize(
    ("predicted", "verdict"), [("score >= 0.5", "inconclusive"), ("score > -inf", "fail")]
)
def test_scores_that_are_all_the_same_are_in_doubt_under_a_threshold(tmp_path, predicted, verdict):
    write(tmp_path, {"gt.txt": WALK, "det.txt": "".join(f"{n},1,50,0,10,20,-1\n" for n in range(1, 101))})
    judged = check(tmp_path, MOT, predicted=predicted)
    assert judged.verdict == verdict
    assert [doubt.id for doubt in judged.doubts] == ["constant-score"] * (verdict != "fail")


@pytest.mark.parametrize(("end", "place"), [("1,0,{}", "9"), ("1,{},-1,-1", "8")])
def test_a_score_in_another_column_is_pointed_out_and_can_be_read(tmp_path, end, place):
    lines = (f"{n},1,0,0,10,20,{end.format(0.2 if n % 2 else 0.9)}\n" for n in range(1, 101))
    write(tmp_path, {"gt.txt": WALK, "det.txt": "".join(lines)})
    held = check(tmp_path, MOT, "miss_rate <= 10%")
    assert (held.verdict, f"columns: {{score: {place}}}" in held.doubts[0].message) == ("inconclusive", True)
    mended = check(tmp_path, MOT | {"columns": {"score": place}}, "miss_rate <= 10%")
    assert (mended.slices[0].events, mended.doubts) == (50, [])


def test_one_file_of_constant_scores_among_several_is_in_doubt(tmp_path):
    files = {"gt/a.txt": WALK, "gt/b.txt": WALK}
    for name, step in (("a", 0.001), ("b", 0)):
        files[f"det/{name}.txt"] = "".join(f"{n},1,0,0,10,20,{0.5 + n * step}\n" for n in range(1, 101))
    assert "(b.txt): all 100" in doubts(match_files(tmp_path, "mot", files))["constant-score"]


@pytest.mark.parametrize("number", [lambda n: n * 7 % 61, lambda n: n + 1000], ids=["also ids", "no ids"])
def test_an_image_id_may_be_the_number_in_the_file_name(tmp_path, number):
    images = [{"id": n, "file_name": f"val/{number(n):06}.jpg"} for n in range(1, 61)]
    objects = people(range(1, 61))
    for given in (number, int):
        detections = [each | {"image_id": given(each["image_id"])} for each in seen(objects)]
        matched = match_coco(tmp_path, truth_file(objects, images), detections)
        assert cells(matched, "object", "iou") == [1] * 60


def test_the_remedy_for_unknown_classes_drops_no_detection(tmp_path):
    objects = [each | {"category_id": 1 + n % 2} for n, each in enumerate(people(range(1, 7)))]
    detections = [each | {"category_id": each["category_id"] + 1} for each in seen(objects)]
    with pytest.raises(InputError, match=r"detection_classes: \{2: person, 3: car, 9: CLASS}"):
        match_coco(tmp_path, truth_file(objects, 6), [*detections, box(category=9, score=0.9)])


def test_the_match_command_names_the_doubts(tmp_path, monkeypatch):
    write(tmp_path, {"gt.json": truth_file([box()]), "det.json": []})
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(
        commands, ["match", *(f"--{k}={v}" for k, v in COCO.items()), "--json=out.json"]
    )
    assert "Doubt missing-results" in done.stdout
    assert json.loads((tmp_path / "out.json").read_text())["doubts"][0]["id"] == "missing-results"


@pytest.mark.parametrize(("unreported", "expected"), [("Van", []), ("Cyclist", ["missing-results"])])
def test_kitti_detectors_need_to_report_only_the_classes_of_its_benchmark(check, write, unreported, expected):
    line = "{} 0 0 0 {} 100 {} 200 1.5 1.6 4 0 1.5 20 0"
    car, other = line.format("Car", 100, 200), line.format(unreported, 400, 500)
    for image in range(12):
        write(f"truth/{image:06}.txt", f"{car}\n{other}\n")
        write(f"found/{image:06}.txt", f"{car} 0.9{image}\n")
    boxes = {"format": "kitti", "truth": "truth", "detections": "found"}
    result = check(None, {"path": None, "actual": None, "boxes": boxes})
    assert [doubt.id for doubt in result.doubts] == expected


@pytest.mark.parametrize(
    ("shown", "is_copied"),
    [
        ([*range(60), *range(20, 40)], True),
        ([n // 2 for n in range(60)], True),
        ([n // 5 for n in range(100)], False),
        ([*range(60), 3, 17, 40], False),
    ],
    ids=["a series again", "each image twice", "a camera that often stands", "a few alike"],
)
def test_images_that_are_copied_in_both_the_truth_and_the_detections(tmp_path, shown, is_copied):
    objects = [box(image, [n * 13, n * 3, 20, 50]) for image, n in enumerate(shown, 1)]
    truth = truth_file(objects, len(shown))
    matched = match_coco(tmp_path, truth, [each | {"score": 0.9} for each in objects])
    assert ("repeated-rows" in doubts(matched)) == is_copied
    other_scores = [each | {"score": 0.5 + n / 1000} for n, each in enumerate(objects)]
    assert "repeated-rows" not in doubts(match_coco(tmp_path, truth, other_scores))
