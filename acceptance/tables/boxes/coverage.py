"""Which true boxes the detections lie on, whatever the classes. It shows what a detector's numbers mean."""

import numpy as np

from acceptance.spec.boxes import Boxes
from acceptance.tables.boxes.overlap import Overlaps, near_pairs, overlaps
from acceptance.tables.boxes.scene import Floats, Indices, Role, Scene
from acceptance.words import listing, shorten

LEAST_EVIDENCE = 10  # objects
_SAMPLE = 2_000  # objects; a mix-up shows in these as well as in all


def sample(rows: Indices) -> Indices:
    return rows[:: max(1, len(rows) // _SAMPLE)]


def sampled_objects(scene: Scene) -> Indices:
    return sample(np.flatnonzero(scene.role == Role.OBJECT))


def far_better(other: int, stated: int, objects: int) -> bool:
    """Whether another reading of the files covers so many more objects that it cannot be chance."""
    return other >= max(LEAST_EVIDENCE, 2 * stated, objects / 2)


def shapes(scene: Scene, boxes: Boxes) -> Floats:
    """What the detections are matched by: their locations or their boxes."""
    return scene.locations[1] if boxes.within and scene.locations else scene.detections.box


def _covering(scene: Scene, rows: Indices, shape: Floats, image: Indices, boxes: Boxes) -> Overlaps:
    """Pairs of a detection and one of these true boxes. A strict limit has no bearing on a mix-up."""
    true_image = scene.truth.image[rows]
    if boxes.within and scene.locations:
        most = np.full(len(rows), max(boxes.within.values()))
        return near_pairs(shape, image, scene.locations[0][rows], true_image, most)
    least = np.full(len(rows), min(0.5, *boxes.iou.values()))
    return overlaps(shape, image, scene.truth.box[rows], true_image, np.zeros(len(rows), dtype=bool), least)


def covered(scene: Scene, rows: Indices, shape: Floats, image: Indices, boxes: Boxes) -> int:
    """How many of these true boxes have a detection on them, given the detections' shapes and images."""
    return len(np.unique(_covering(scene, rows, shape, image, boxes).truth))


def covered_by_label(scene: Scene, boxes: Boxes) -> Indices:
    """For each label of the detections and each of the truth, how many sampled objects lie under it."""
    rows = sampled_objects(scene)
    pairs = _covering(scene, rows, shapes(scene, boxes), scene.detections.image, boxes)
    label, truth = np.unique(np.stack([scene.detections.label[pairs.detection], pairs.truth]), axis=1)
    counts = np.zeros((len(scene.detections.labels), len(scene.truth.labels)), dtype=np.int64)
    np.add.at(counts, (label, scene.truth.label[rows][truth]), 1)
    return counts


def ask_for_meanings(scene: Scene, boxes: Boxes) -> str:
    """The remedy for unexplained classes. It names each label in use, so that no detection is dropped."""
    counts, labels = covered_by_label(scene, boxes), scene.detections.labels
    used = sorted(
        np.unique(scene.detections.label).tolist(),
        key=lambda n: (not counts[n].any(), len(labels[n]), labels[n]),
    )
    entries = (
        f"{shorten(labels[n], 30)}: {scene.truth.labels[counts[n].argmax()] if counts[n].any() else 'CLASS'}"
        for n in used
    )
    basis = "By the objects that they lie on, that is" if counts.any() else "Write"
    return (
        f"Say what each of the detector's classes means. {basis}  detection_classes: "
        f"{{{listing(entries, most=20)}}}\n  'none' leaves out a class that is not under test, and "
        "'others' stands for all that are not named."
    )
