import json

import numpy as np
import pytest
from box_scenes import box, cells, crowded_scene, match_coco, outcome, reference, truth_file

from acceptance.spec.boxes import Boxes
from acceptance.tables.boxes import match, overlap

pytest.importorskip("pycocotools")


@pytest.mark.parametrize("iou", [0.1, 0.5, 0.75, 1.0])
@pytest.mark.parametrize("seed", range(10))
def test_matches_equal_pycocotools_on_crowded_scenes_full_of_ties(tmp_path, seed, iou):
    truth, detections = crowded_scene(seed)
    matched = match_coco(tmp_path, truth, detections, iou=str(iou))
    assert outcome(matched) == reference(tmp_path, truth, detections, iou)


@pytest.mark.parametrize("threshold", [0.4, 0.6, 0.8, 1.0])
def test_one_matching_gives_the_result_of_matching_afresh_at_any_threshold(tmp_path, threshold):
    truth, detections = crowded_scene(3, images=40)
    kept = [each for each in detections if each["score"] >= threshold]
    assert outcome(match_coco(tmp_path, truth, detections), threshold) == reference(
        tmp_path, truth, kept, 0.5
    )


def test_the_size_of_a_batch_of_pairs_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(overlap, "_PAIRS_AT_ONCE", 3)
    truth, detections = crowded_scene(5)
    assert outcome(match_coco(tmp_path, truth, detections)) == reference(tmp_path, truth, detections, 0.5)


@pytest.mark.parametrize("iou", [0.5, 0.75])
def test_matches_equal_pycocotools_on_kaist(real_data, tmp_path, iou):
    names = {"truth": "KAIST_annotation.json", "detections": "MLPD_result.json"}
    matched = match(Boxes(format="coco", iou=str(iou), **names), real_data / "kaist")
    truth, detections = (json.loads((real_data / "kaist" / name).read_text()) for name in names.values())
    assert outcome(matched) == reference(tmp_path, truth, detections, iou)
    assert matched.columns["images"].sum() == 2252


def test_there_is_no_cap_on_the_detections_of_an_image(tmp_path):
    clutter = [box(bbox=[50 + n, 0, 5, 5], score=0.9) for n in range(150)]
    matched = match_coco(tmp_path, truth_file([box()]), [*clutter, box(score=0.1)])
    assert cells(matched, "object", "score") == [0.1]
    assert np.count_nonzero(matched.columns["kind"] == "detection") == 150
