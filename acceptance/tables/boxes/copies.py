"""The doubt `repeated-rows`, for images that are in the truth and the detections under two names."""

import numpy as np
from numpy.typing import NDArray

from acceptance.doubts import Doubt
from acceptance.spec.boxes import Boxes
from acceptance.tables.boxes.scene import BoxList, Floats, Scene
from acceptance.words import shorten

_VARIED = 16  # images that differ in their true boxes
_NEARLY_ALL = 0.9
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying by it loses no bit


def copied_images(scene: Scene, boxes: Boxes) -> list[Doubt]:
    """A standing camera repeats one image. A copy repeats a series of different ones, or nearly all."""
    true_places, detected_places = (each.T for each in scene.locations) if scene.locations else ((), ())
    truth = _fingerprints(scene, scene.truth, *true_places)
    detected = _fingerprints(scene, scene.detections, scene.score, *detected_places)
    images = np.flatnonzero((truth != 0) & (detected != 0))
    _, firsts, content, copies = np.unique(
        (truth * _MIXER + detected)[images], return_index=True, return_inverse=True, return_counts=True
    )
    original = firsts[content]
    repeats = np.flatnonzero(original != np.arange(len(images)))
    breaks = np.flatnonzero((np.diff(repeats) != 1) | (np.diff(original[repeats]) != 1))
    is_doubled = np.count_nonzero(copies == 2) >= _NEARLY_ALL * len(copies)
    series = repeats if is_doubled else max(np.split(repeats, breaks + 1), key=len)
    if len(np.unique(truth[images[series]])) < _VARIED:
        return []
    first, copy = (shorten(scene.images["image"][images[n]]) for n in (original[series[0]], series[0]))
    message = (
        f"{boxes.truth}: {len(repeats):,} images have the same true boxes, detections and scores as an "
        f"earlier one, such as {copy} and {first}, and would count twice. Remove the copies from both sides."
    )
    return [Doubt("repeated-rows", message)]


def _fingerprints(scene: Scene, listed: BoxList, *more: Floats) -> NDArray[np.uint64]:
    """For each image, a hash of its boxes in any order, or 0 if it has none."""
    hashes = listed.label.astype(np.uint64) + np.uint64(1)
    for column in (*listed.box.T, *more):
        hashes = (hashes ^ column.astype(np.float64).view(np.uint64)) * _MIXER
        hashes ^= hashes >> np.uint64(32)
    sums = np.zeros(scene.image_count, np.uint64)
    np.add.at(sums, listed.image, hashes)
    return sums
