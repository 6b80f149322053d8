import csv
import math

import pytest
from box_scenes import cells, doubts, match_files

from acceptance.errors import InputError
from acceptance.spec.boxes import Boxes
from acceptance.tables.boxes import box_files, match

MISS = -math.inf


def label(kind="Pedestrian", box="0 0 10 20", at="3 1.5 4", before="", score=""):
    return f"{before} {kind} 0.25 1 -0.2 {box} 1.8 0.5 1.2 {at} 0.01 {score}".strip() + "\n"


def dont_care(before=""):
    return f"{before} DontCare -1 -1 -10 100 0 300 200 -1 -1 -1 -1000 -1000 -1000 -10\n"


def mot(folder, truth, detections, **keys):
    return match_files(folder, "mot", {"gt/a.txt": truth, "det/a.txt": detections}, **keys)


def test_kitti_object_labels_give_distance_occlusion_and_position_error(tmp_path):
    files = {
        "gt/000.txt": label() + dont_care(),
        "det/000.txt": label(at="3 9 4.5", score=0.9) + label("Car", "110 0 120 20", score=0.8),
        "gt/001.txt": "",
        "det/001.txt": label("pedestrian", at="6 0 8", score=0.7),
        "gt/002.txt": label(),
        "det/002.txt": "",
    }
    matched = match_files(tmp_path, "kitti", files)
    names = ("score", "height", "distance", "occlusion", "truncation", "position_error")
    assert [cells(matched, "object", name)[0] for name in names] == [0.9, 20, 5, 1, 0.25, 0.5]
    assert [cells(matched, "object", name)[1] for name in names] == [MISS, 20, 5, 1, 0.25, None]
    assert [cells(matched, "detection", name) for name in names] == [
        [0.7],
        [20],
        [10],
        [None],
        [None],
        [None],
    ]
    assert cells(matched, "image", "image") == ["000", "001", "002"]
    assert "distance" not in matched.object_columns


@pytest.mark.parametrize("nowhere", ["-1000 -1000 -1000", "0 0 0", "-1 -1 -1"])
def test_a_2d_detection_has_no_distance(tmp_path, nowhere):
    matched = match_files(tmp_path, "kitti", {"gt/0.txt": "", "det/0.txt": label(at=nowhere, score=1)})
    assert cells(matched, "detection", "distance") == [None]
    assert "distance" in matched.object_columns


@pytest.mark.parametrize(("keys", "false_alarms"), [({}, []), ({"lookalikes": {}}, [0.9])])
def test_a_car_detected_on_a_van_is_excused_by_default(tmp_path, keys, false_alarms):
    files = {"gt/0.txt": label("Van"), "det/0.txt": label("Car", score=0.9)}
    assert (
        cells(match_files(tmp_path, "kitti", files, classes="car", **keys), "detection", "score")
        == false_alarms
    )


@pytest.mark.parametrize(
    "detection",
    [
        label(before="2 -1", score=0.9),
        "2,1,0,0,10,20,0.9,1.8,0.5,1.2,3,1.5,4,0,0\n",
        "2.0, 1.0, 0,0,10,20, 0.9",
    ],
)
def test_kitti_tracks_restart_in_each_sequence(tmp_path, detection):
    truth = label(before="0 5") + dont_care("0 -1") + dont_care("0 -1") + label(before="2 5")
    files = {"gt/01.txt": truth, "det/01.txt": "", "gt/02.txt": truth, "det/02.txt": detection}
    matched = match_files(tmp_path, "kitti", files)
    assert cells(matched, "object", "track") == ["01/5", "01/5", "02/5", "02/5"]
    assert cells(matched, "object", "score") == [MISS, MISS, MISS, 0.9]
    assert cells(matched, "image", "image") == ["01/0", "01/1", "01/2", "02/0", "02/1", "02/2"]


def test_a_split_picks_the_images_that_were_tested(tmp_path):
    files = {"gt/0.txt": label(), "gt/1.txt": label(), "det/1.txt": "", "val.txt": "1\n"}
    assert cells(match_files(tmp_path, "kitti", files, split="val.txt"), "image", "image") == ["1"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"det/1.txt": ""}, "there is no truth for 1"),
        ({"gt/1.txt": ""}, "there is no file for 1"),
        ({"det/0.txt": label()}, r"0\.txt:1: .* 15 value.* the last being the score"),
        ({"det/0.txt": label(score=1) + "\n" + label()}, r"0\.txt:3: this line has 15 value"),
        ({"det/0.txt": label(score="nan")}, r"0\.txt:1: value 16, 'nan', is no finite number"),
        ({"det/0.txt": label("Human", score=1)}, "the class Human"),
        ({"det/0.txt": label("1", score=1)}, "the class 1"),
        ({"det/0.txt": label("DontCare", score=1)}, "the class DontCare"),
        ({"det/0.txt": label(box="50 50 10 20", score=1)}, "negative size"),
        ({"gt/0.txt": "0 0.5 0.5 0.1 0.1\n"}, "KITTI labels have 15"),
        ({"gt/0.txt": label(before="0 1"), "det/0.txt": "0,4,0,0,10,20,1"}, "the class 4"),
        ({"gt/0.txt": label(before="0 1"), "det/0.txt": "1,1,0,0,10,20,1"}, "there is no frame 1"),
    ],
)
def test_doubtful_kitti_files_are_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        match_files(tmp_path, "kitti", {"gt/0.txt": label(), "det/0.txt": ""} | files)


@pytest.mark.parametrize(("within", "score"), [("0.5", 0.9), ({"pedestrian": "0.4"}, MISS)])
def test_kitti_distances_are_over_the_cameras_x_and_z_and_dont_care_still_absorbs(tmp_path, within, score):
    near = label(box="500 0 510 20", at="3 9 4.5", score=0.9)
    files = {
        "gt/0.txt": label() + dont_care(),
        "det/0.txt": near + label(box="110 0 120 20", at="9 1 9", score=1),
    }
    matched = match_files(tmp_path, "kitti", files, within=within)
    assert cells(matched, "object", "score") == [score]
    assert cells(matched, "detection", "score") == [0.9] * (score == MISS)


def test_a_dont_care_region_of_the_tracking_labels_has_no_position_either(tmp_path):
    region = "0 -1 DontCare -1 -1 -10 100 0 300 200 -1000 -1000 -1000 -10 -1 -1 -1"
    inside, outside = (
        label(box="110 0 120 20", before="0 1", score=1),
        label(at="-10 0 -1", before="0 2", score=2),
    )
    matched = match_files(tmp_path, "kitti", {"gt/0.txt": region, "det/0.txt": inside + outside}, within="2")
    assert cells(matched, "detection", "score") == [2]


def test_matching_by_distance_needs_3d_detections(tmp_path):
    files = {"gt/0.txt": label(), "det/0.txt": label(at="-1000 -1000 -1000", score=1)}
    with pytest.raises(InputError, match="1 of its boxes have no 3D position"):
        match_files(tmp_path, "kitti", files, within="2")


def test_each_class_may_have_its_own_iou(tmp_path):
    """Both detections have an IoU of 0.6."""
    detections = "".join(label(kind, "0 0 10 12", score=0.9) for kind in ("Car", "Pedestrian"))
    files = {"gt/0.txt": label("Car") + label(), "det/0.txt": detections}
    matched = match_files(tmp_path, "kitti", files, iou={"car": "0.7", "others": "0.5"})
    assert cells(matched, "object", "score") == [MISS, 0.9]


BY_CLASS = {
    **dict.fromkeys(("gt/01.txt", "gt/02.txt"), label("Car", before="0 0") + label(before="1 1")),
    **{f"det_Car/0{n}.txt": f"0,2,0,0,10,20,{n}" for n in (1, 2)},
    **{f"det_Pedestrian/0{n}.txt": f"1,1,0,0,10,20,{n + 2}" for n in (1, 2)},
}


def test_kitti_detections_may_have_a_folder_for_each_class(tmp_path):
    assert cells(match_files(tmp_path, "kitti", BY_CLASS, detections="det_*"), "object", "score") == [
        1,
        3,
        2,
        4,
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"det_old/01.txt": "0,2,0,0,9,9,1", "det_old/02.txt": ""}, "both hold detections of the class '2'"),
        ({"det_Cyclist/01.txt": ""}, "det_Cyclist: there is no file for 02"),
    ],
)
def test_folders_of_two_runs_or_of_an_unfinished_one_are_refused(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        match_files(tmp_path, "kitti", BY_CLASS | files, detections="det_*")


@pytest.mark.parametrize(("end", "frames"), [("000010", 10), ("000002", 2), ("000001", 2)])
def test_kittis_sequence_map_picks_the_sequences_and_gives_their_lengths(tmp_path, end, frames):
    files = BY_CLASS | {"val.seqmap": f"02 empty 000000 {end}\r\n"}
    matched = match_files(tmp_path, "kitti", files, detections="det_*/*.txt", split="val.seqmap")
    assert cells(matched, "image", "image") == [f"02/{frame}" for frame in range(frames)]


def test_lone_files_of_two_sequences_are_not_paired(tmp_path):
    with pytest.raises(InputError, match="no truth for 0015"):
        match_files(tmp_path, "kitti", {"gt/0013.txt": "", "det/0015.txt": ""})


def test_the_truth_cannot_stand_in_for_the_detections(tmp_path):
    with pytest.raises(InputError, match="both 'truth' and 'detections'"):
        match_files(tmp_path, "mot", {"gt/a.txt": "1,1,0,0,10,20,1"}, detections="gt/*.txt")


def test_a_copy_of_the_truth_cannot_either(tmp_path):
    with pytest.raises(InputError, match="a copy of"):
        mot(tmp_path, "1,1,0,0,10,20,1,1,1", "1,1,0,0,10,20,1,1,1")


def test_a_motchallenge_folder_is_read_with_its_sequence_lengths(tmp_path):
    files = {
        "train/S-02/gt/gt.txt": "1,1,0,0,10,20,1,1,0.25\n",
        "train/S-02/det/det.txt": "1,-1,0,0,10,20,0.9\n4,-1,0,0,10,20,0.8\n",
        "train/S-02/seqinfo.ini": "[Sequence]\nseqLength=5\n",
        "train/S-04/gt/gt.txt": "1,1,0,0,10,20,1,7,2.5,0\n",
        "train/S-04/det/det.txt": "1,-1,0,0,10,20,-3,-1,-1,-1\n",
    }
    matched = match_files(tmp_path, "mot", files, "train", "train")
    assert cells(matched, "object", "score") == [0.9, -3]
    assert cells(matched, "object", "visibility") == [0.25, None]
    assert cells(matched, "detection", "cluster") == ["sequence S-02"]
    assert cells(matched, "image", "sequence") == ["S-02"] * 5 + ["S-04"]
    read = box_files(Boxes(format="mot", truth="train", detections="train"), tmp_path)
    assert sorted(read) == sorted(tmp_path / name for name in files)


@pytest.mark.parametrize(
    ("number", "false_alarms"), [(1, [0.8]), (7, [0.8]), (3, [0.9, 0.8]), (9, [0.9, 0.8])]
)
def test_ignored_people_excuse_one_detection_but_cars_and_occluders_none(tmp_path, number, false_alarms):
    matched = mot(tmp_path, f"1,1,0,0,10,20,0,{number},1", "1,-1,0,0,10,20,0.9\n1,-1,0,0,10,20,0.8")
    assert cells(matched, "detection", "score") == false_alarms
    assert cells(matched, "object", "score") == []


def test_a_trackers_classes_are_read_once_they_are_explained(tmp_path):
    detections = "1,1,0,0,10,20,0.9,2,-1\n1,2,0,0,10,20,0.4,0,-1"
    with pytest.raises(InputError, match="look like classes"):
        mot(tmp_path, "1,1,0,0,10,20", detections)
    matched = mot(tmp_path, "1,1,0,0,10,20", detections, detection_classes={"0": "pedestrian", "2": "car"})
    assert cells(matched, "object", "score") == [0.4]


@pytest.mark.parametrize("tail", ["", ",0"])
def test_cvat_names_the_classes_and_its_cars_are_no_lookalikes(tmp_path, tail):
    files = {
        "gt/s/gt/labels.txt": "pedestrian\r\ncar\r\nstatic person\r\n",
        "gt/s/gt/gt.txt": "".join(f"1,{n},{100 * n},0,10,20,1,{n},1{tail}\n" for n in (1, 2, 3)),
        "det/s.txt": "".join(f"1,-1,{100 * n},0,10,20,0.{n}\n" for n in (1, 2, 3)),
    }
    matched = match_files(tmp_path, "mot", files, classes="pedestrian")
    assert (cells(matched, "object", "score"), cells(matched, "detection", "score")) == ([0.1], [0.2])
    assert not matched.doubts
    assert tmp_path / "gt/s/gt/labels.txt" in box_files(
        Boxes(format="mot", truth="gt", detections="det"), tmp_path
    )
    with pytest.raises(InputError, match=r"gt\.txt:3: there is no class 3"):
        match_files(tmp_path, "mot", files | {"gt/s/gt/labels.txt": "pedestrian\ncar"})


def test_a_distractors_number_without_its_flag_is_in_doubt(tmp_path):
    files = ("1,1,0,0,10,20,1,1,1\n1,2,90,0,10,20,1,2,1", "1,-1,90,0,10,20,0.9")
    assert "labels.txt" in doubts(mot(tmp_path, *files, classes="pedestrian"))["mismatched-boxes"]
    assert not mot(tmp_path, *files, classes="pedestrian", lookalikes={}).doubts


@pytest.mark.parametrize(("sequence", "false_alarms"), [("MOT20-01", []), ("MOT17-02", [0.9])])
def test_only_mot20_excuses_a_detection_on_a_pram(tmp_path, sequence, false_alarms):
    files = {f"gt/{sequence}/gt/gt.txt": "1,1,0,0,10,20,0,6,1", f"det/{sequence}.txt": "1,-1,0,0,10,20,0.9"}
    assert cells(match_files(tmp_path, "mot", files), "detection", "score") == false_alarms


@pytest.mark.parametrize(
    ("ends", "visibility"),
    [(("1,0.5,-1", "3,1,-1"), [0.5]), (("-1,-1,-1",) * 2, [None] * 2), (("4,12,0", "3,0.5,0"), [None] * 2)],
)
def test_a_true_line_of_ten_ends_in_a_class_or_in_world_coordinates(tmp_path, ends, visibility):
    truth = "".join(f"1,{n},{50 * n},0,10,20,1,{end}\n" for n, end in enumerate(ends))
    objects = mot(tmp_path, truth, "", classes="pedestrian")
    has_column = "visibility" in objects.columns
    assert cells(objects, "object", "visibility" if has_column else "iou") == visibility


def walk(frames):
    return "".join(f"{frame},1,0,0,10,20\n" for frame in frames)


@pytest.mark.parametrize(
    ("labelled", "detected", "keys", "frames"),
    [
        ([1, 4], "", {}, [1, 2, 3, 4]),
        ([301, 302], "", {}, [301, 302]),
        ([3, 4], "2,-1,0,0,5,5,1", {}, [2, 3, 4]),
        ([0, 1], "0,-1,0,0,5,5,1", {}, [0, 1]),
        ([2], "3,-1,0,0,5,5,1", {"frames": {"a": "4"}}, [1, 2, 3, 4]),
        (range(1, 300, 30), "", {}, list(range(1, 300, 30))),
    ],
)
def test_only_frames_that_were_evidently_tested_are_exposure(tmp_path, labelled, detected, keys, frames):
    assert cells(mot(tmp_path, walk(labelled), detected, **keys), "image", "frame") == frames


@pytest.mark.parametrize(
    ("truth", "detections", "message"),
    [
        (walk([1, 2]), "0,-1,0,0,10,20,1", r"det/a\.txt:1: there is no frame 0"),
        (
            walk([1, 2]),
            "1,-1,0,0,10,20,1\n3,-1,0,0,10,20,1",
            r"a\.txt:2: there is no frame 3.*frames: \{a: COUNT",
        ),
        (walk(range(1, 300, 30)), "2,-1,0,0,10,20,1", "in steps of 30"),
        (walk([1, 1]), "", r"gt/a\.txt:2: track 1 is in frame 1 twice"),
        (walk([1, 10**12]), "", "more than 10,000,000 frames"),
        (walk([1.5]), "", "frame must be a whole number"),
        ("", "", "no image"),
        ("1,-1,0,0,10,20,0.93", "", "swapped"),
        (walk([1]), "1,-1,0,0,10,20", "7th being the score"),
        (walk([1]), "1,-1,0,0,10,20,inf", "no finite number"),
        (walk([1]), "1,-1,0,0,10,20,,-1", "value 7, '', is no finite number"),
        (walk([1]), "1,-1,0,0,-10,20,1", "negative size"),
        (walk([1]), "frame,id,x,y,w,h,score\n1,-1,0,0,10,20,1", "no header"),
        ("1,1,0,0,10,20,1,1,1\n1,2,0,0,10,20,1,3,1", "1,-1,0,0,10,20,1", "have no class"),
    ],
)
def test_doubtful_mot_files_are_refused(tmp_path, truth, detections, message):
    with pytest.raises(InputError, match=message):
        mot(tmp_path, truth, detections)


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(tmp_path):
    matched = mot(tmp_path, "\ufeff1,1,0,0,10,20\r\n\r\n", "\ufeff1, -1, 0, 0, 10, 20, 0.9,\r\n")
    assert cells(matched, "object", "score") == [0.9]


def test_between_semicolons_a_comma_is_a_decimal_mark(tmp_path):
    assert cells(mot(tmp_path, "1;1;0;0;10,5;20", "1;-1;0;0;10;20;0,9"), "object", "score") == [0.9]


def test_real_kitti_objects_agree_with_a_table_made_by_other_code(real_data):
    """That table comes from Hungarian matching, so only the objects' own columns have to be equal."""
    boxes = Boxes(format="kitti", truth="labels", detections="detections", classes="Pedestrian")
    matched = match(boxes, real_data / "kitti")
    with (real_data / "kitti" / "pedestrians.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["sequence"] in ("0013", "0015")]
    expected = [(r["track"].replace("-", "/"), int(r["frame"]), int(r["occluded"])) for r in rows]
    found = zip(*(cells(matched, "object", name) for name in ("track", "frame", "occlusion")), strict=True)
    assert list(found) == expected
    distances = [float(row["distance_m"]) for row in rows]
    assert cells(matched, "object", "distance") == pytest.approx(distances, abs=0.006)
