"""Simulated scenes in COCO's layout, and pycocotools' verdict on them."""

import contextlib
import io
import json

import numpy as np

from acceptance.spec.boxes import Boxes
from acceptance.tables.boxes import match

BOX = [0, 0, 10, 20]


def truth_file(annotations, images=3, categories=("person", "car")):
    """`images` is their number, or the records themselves."""
    return {
        "images": [{"id": n} for n in range(1, images + 1)] if isinstance(images, int) else images,
        "categories": [{"id": n, "name": name} for n, name in enumerate(categories, 1)],
        "annotations": [{"id": n, **each} for n, each in enumerate(annotations, 1)],
    }


def box(image=1, bbox=BOX, category=1, **more):
    return {"image_id": image, "category_id": category, "bbox": bbox, **more}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")


def match_coco(folder, truth, detections, **keys):
    write(folder, {"gt.json": truth, "det.json": detections})
    return match(Boxes(format="coco", truth="gt.json", detections="det.json", **keys), folder)


def match_files(folder, format, files, truth="gt", detections="det", **keys):
    write(folder, files)
    return match(Boxes(format=format, truth=truth, detections=detections, **keys), folder)


def matches_of(matched):
    """Every row's outcome, in an order that does not depend on the files."""
    return sorted(
        zip(*(map(str, matched.columns[k]) for k in ("kind", "image", "class", "score", "iou")), strict=True)
    )


def doubts(matched):
    return {doubt.id: doubt.message for doubt in matched.doubts}


def cells(matched, kind, name):
    """One column's values on the rows of one kind, with None for an empty cell."""
    values = matched.columns[name][matched.columns["kind"] == kind].tolist()
    return [None if value != value else value for value in values]


def crowded_scene(seed, images=12, classes=3):
    """Small boxes on a coarse grid with few distinct scores, so that overlaps and scores often tie."""
    rng = np.random.default_rng(seed)

    def anywhere(**more):
        bbox = [*rng.integers(0, 4, 2).tolist(), *rng.integers(2, 7, 2).tolist()]
        scale = 1 if seed % 2 else 0.1  # tenths are inexact, which tests the rounding at the limit
        image, category = int(rng.integers(1, images + 1)), int(rng.integers(1, classes + 1))
        return box(image, [scale * value for value in bbox], category, **more)

    objects = [anywhere(iscrowd=int(rng.random() < 0.08)) for _ in range(10 * images)]
    detections = [anywhere(score=int(rng.integers(1, 6)) / 5) for _ in range(16 * images)]
    return truth_file(objects, images + 1, [f"class {n}" for n in range(classes)]), detections


def evaluate_with_pycocotools(truth, detections, iou):
    """One IoU, one range of areas and no cap on detections. Both arguments are paths."""
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    with contextlib.redirect_stdout(io.StringIO()):
        known = COCO(str(truth))
        run = COCOeval(known, known.loadRes(str(detections)), "bbox")
        run.params.iouThrs, run.params.maxDets = np.array([iou]), [10**9]
        run.params.areaRng, run.params.areaRngLbl = [[0, np.inf]], ["all"]
        run.evaluate()
    return run


def reference(folder, truth, detections, iou):
    """pycocotools' score for each object in the file's order, and its false alarms as (image, score).

    It reads `iscrowd` but not `ignore`, and takes a match with the annotation id 0 for none.
    """
    annotations = [
        each | {"id": n, "area": 1, "iscrowd": int(each.get("iscrowd") or each.get("ignore") or 0)}
        for n, each in enumerate(truth["annotations"], 1)
    ]
    write(
        folder, {"ref-gt.json": truth | {"annotations": annotations, "info": {}}, "ref-det.json": detections}
    )
    run = evaluate_with_pycocotools(folder / "ref-gt.json", folder / "ref-det.json", iou)
    scores, false_alarms = {}, []
    for image in filter(None, run.evalImgs):
        score = dict(zip(image["dtIds"], image["dtScores"], strict=True))
        for own, partner, ignored in zip(
            image["gtIds"], image["gtMatches"][0], image["gtIgnore"], strict=True
        ):
            if not ignored:
                scores[own] = score.get(int(partner), -np.inf)
        for own, partner in zip(image["dtIds"], image["dtMatches"][0], strict=True):
            if not partner:
                false_alarms.append((str(image["image_id"]), score[own]))
    return [scores[own] for own in sorted(scores)], sorted(false_alarms)


def outcome(matched, threshold=-np.inf):
    """Our matches at a threshold, in the form of `reference`."""
    scores = [score if score >= threshold else -np.inf for score in cells(matched, "object", "score")]
    others = zip(cells(matched, "detection", "image_id"), cells(matched, "detection", "score"), strict=True)
    return scores, sorted(each for each in others if each[1] >= threshold)
