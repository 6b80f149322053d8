"""Refuses detections that fit the truth far better when read another way.

Numbers that are all valid can still mean something else to the detector: classes or images counted from
0 and not from 1, say. Scoring that would report a mix-up of files as a fault of the system.
"""

import numpy as np

from acceptance.errors import InputError
from acceptance.spec.boxes import Boxes
from acceptance.tables.boxes.classes import Classes
from acceptance.tables.boxes.matching import Matches
from acceptance.tables.boxes.notes import HARDLY_ANY
from acceptance.tables.boxes.overlap import Overlaps, overlaps
from acceptance.tables.boxes.scene import Floats, Indices, Role, Scene

_LEAST_EVIDENCE = 10  # objects
_VARIED = 100  # distinct boxes on each side, which no working detector gets nearly all wrong
_SAMPLE = 2_000  # objects; a mix-up shows in these as well as in all


def refuse_mixups(scene: Scene, classes: Classes, matches: Matches, boxes: Boxes) -> None:
    size = len(scene.truth.labels)
    objects = np.bincount(matches.object_class, minlength=size)
    found = np.bincount(matches.object_class[matches.found], minlength=size)
    if 2 * found.sum() < objects.sum():
        _check_geometry(scene, _sample(matches.objects), boxes)
        _check_related(scene, classes, _sample(matches.objects), boxes)
    poor = np.flatnonzero((2 * found < objects) & (objects >= _LEAST_EVIDENCE))
    if classes.assumed and len(poor):
        _check_class_numbers(scene, classes, poor, boxes)


def _sample(rows: Indices) -> Indices:
    return rows[:: max(1, len(rows) // _SAMPLE)]


def _far_better(other: int, own: int, objects: int) -> bool:
    return other >= max(_LEAST_EVIDENCE, 2 * own, objects / 2)


def _covering(scene: Scene, rows: Indices, box: Floats, image: Indices, least: float) -> Overlaps:
    """Pairs of a detection and one of these true boxes, whatever their classes."""
    region = np.zeros(len(rows), dtype=bool)
    return overlaps(box, image, scene.truth.box[rows], scene.truth.image[rows], region, least)


def _check_geometry(scene: Scene, rows: Indices, boxes: Boxes) -> None:
    box, image = scene.detections.box, scene.detections.image
    corner, size = box[:, :2], box[:, 2:]
    readings = [
        (np.hstack([corner, size - corner]), image, "their boxes are read as left, top, right, bottom"),
        (np.hstack([corner - size / 2, size]), image, "their boxes are read as centre and size"),
    ] * (boxes.format != "kitti")
    if scene.numbered_images:
        after, before = _neighbours(scene)
        readings.append((box, after[image], "each is moved to the next image"))
        readings.append((box, before[image], "each is moved to the image before"))

    def covered(box: Floats, image: Indices) -> int:
        return len(np.unique(_covering(scene, rows, box, image, boxes.iou).truth))

    own = covered(box, image)
    for other_box, other_image, how in readings:
        if _far_better(other := covered(other_box, other_image), own, len(rows)):
            advice = "Number the images alike" if other_box is box else "Write left, top, width, height"
            raise InputError(
                f"{boxes.detections}: the detections cover {own:,} of {len(rows):,} objects tried, "
                f"but {other:,} if {how}. {advice} in both files."
            )


def _check_related(scene: Scene, classes: Classes, rows: Indices, boxes: Boxes) -> None:
    """Shuffled image numbers or another scale leave only the overlaps that chance gives."""
    detections = scene.detections
    sampled = np.isin(detections.image, scene.truth.image[rows]) & classes.is_judged(classes.detections)
    distinct = min(len(np.unique(box, axis=0)) for box in (scene.truth.box[rows], detections.box[sampled]))
    covered = len(
        np.unique(_covering(scene, rows, detections.box, detections.image, min(boxes.iou, 0.5)).truth)
    )
    if distinct >= _VARIED and covered < HARDLY_ANY * distinct:
        raise InputError(
            f"{boxes.detections}: the detections cover only {covered:,} of {len(rows):,} objects tried, so "
            "the files do not seem to mean the same images. Number the images alike, and give both files' "
            "boxes in pixels of the same image size."
        )


def _neighbours(scene: Scene) -> tuple[Indices, Indices]:
    """The images with the next higher and lower number. A COCO file may list them in any order."""
    ids = scene.images.get("image_id", ())
    order = np.arange(scene.image_count)
    if len(ids):
        order = np.array(sorted(order.tolist(), key=lambda n: (len(ids[n]), ids[n])))
    rank = np.argsort(order)
    return np.roll(order, -1)[rank], np.roll(order, 1)[rank]


def _check_class_numbers(scene: Scene, classes: Classes, poor: Indices, boxes: Boxes) -> None:
    """A number is suspect if it lies on most objects of a poorly found class, and seldom on its own."""
    rows = _sample(np.flatnonzero(scene.role == Role.OBJECT))
    pairs = _covering(scene, rows, scene.detections.box, scene.detections.image, boxes.iou)
    label, truth = np.unique(np.stack([scene.detections.label[pairs.detection], pairs.truth]), axis=1)
    true_class = classes.truth[rows]
    covered = np.zeros((len(scene.detections.labels), len(scene.truth.labels)), dtype=np.int64)
    np.add.at(covered, (label, true_class[truth]), 1)
    for missed in poor.tolist():
        objects = int(np.count_nonzero(true_class == missed))
        own = sum(covered[n, missed] for n, claimed in classes.assumed.items() if claimed == missed)
        for n, claimed in classes.assumed.items():
            if _far_better(covered[n, missed], max(own, covered[n, claimed]), objects):
                number, names = scene.detections.labels[n], scene.truth.labels
                raise InputError(
                    f"{boxes.detections}: class {number} is taken to be '{names[claimed]}', but its "
                    f"detections lie on {covered[n, missed]:,} of {objects:,} '{names[missed]}' objects "
                    "tried. Say what each of the detector's numbers means, as in  "
                    f"detection_classes: {{{number}: {names[missed]}, others: none}}."
                )
