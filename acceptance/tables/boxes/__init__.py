"""From true and detected boxes to a table of objects, false alarms and images.

A reader (`coco`, `kitti`, `mot`) gives a `Scene`. `classes` settles what each detection requirements to be,
`matching` pairs the boxes, `mixups` refuses files that do not belong together, and `table` lays out rows.
"""

from pathlib import Path

import numpy as np

from acceptance.errors import InputError
from acceptance.spec.boxes import Boxes
from acceptance.tables.boxes import coco, kitti, mot
from acceptance.tables.boxes.attributes import with_attributes
from acceptance.tables.boxes.classes import settle_classes
from acceptance.tables.boxes.files import box_files, refuse_shared_files
from acceptance.tables.boxes.matching import assign
from acceptance.tables.boxes.mixups import refuse_mixups
from acceptance.tables.boxes.notes import describe
from acceptance.tables.boxes.table import Matched, tabulate

__all__ = ["Matched", "box_files", "match"]

_READERS = {"coco": coco.read, "kitti": kitti.read, "mot": mot.read}


@np.errstate(over="ignore", invalid="ignore")  # an absurdly large box just matches nothing
def match(boxes: Boxes, folder: Path) -> Matched:
    """Match once, for every threshold: a detection's fate depends only on those that outscore it."""
    refuse_shared_files(boxes, folder)
    scene = _READERS[boxes.format](boxes, folder)
    if not scene.image_count:
        raise InputError(f"{folder / boxes.truth}: this lists no image. Is it the right file?")
    if boxes.attributes:
        scene = with_attributes(scene, folder / boxes.attributes)
    classes = settle_classes(scene, boxes)
    matches = assign(scene, classes, boxes.iou)
    refuse_mixups(scene, classes, matches, boxes)
    return tabulate(scene, matches, describe(scene, classes, matches, boxes.iou))
