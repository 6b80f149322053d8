"""Finds the pairs of boxes that overlap enough or lie near enough, for all images at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from acceptance.tables.boxes.scene import Floats, Indices, Mask

_PAIRS_AT_ONCE = 100_000  # keeps the arrays in the processor's cache, and memory flat in dense scenes
_ALMOST_ONE = 1 - 1e-10  # so that rounding cannot keep equal boxes from matching at an IoU of 1


@dataclass(frozen=True)
class Overlaps:
    detection: Indices
    truth: Indices
    fit: Floats  # the higher the better: the IoU, or the distance with a minus sign


def overlaps(
    detected: Floats, detected_group: Indices, true: Floats, true_group: Indices, region: Mask, least: Floats
) -> Overlaps:
    """Pairs within a group. For a region, the overlap is the share of the detection that lies in it.

    `least` is the limit for each true box. The arithmetic is in pycocotools' order, so that a pair
    exactly at the limit falls on the same side.
    """
    (d_left, d_top, d_right, d_bottom, d_area) = _edges(detected)
    (t_left, t_top, t_right, t_bottom, t_area) = _edges(true)
    least = np.minimum(least, _ALMOST_ONE)
    batches = []
    for d, t in _pairs(detected_group, true_group):
        width = np.minimum(d_right[d], t_right[t]) - np.maximum(d_left[d], t_left[t])
        near = np.flatnonzero(width > 0)
        d, t, width = d[near], t[near], width[near]
        shared = width * np.maximum(np.minimum(d_bottom[d], t_bottom[t]) - np.maximum(d_top[d], t_top[t]), 0)
        whole = np.where(region[t], d_area[d], d_area[d] + t_area[t] - shared)
        iou = np.divide(shared, whole, out=np.zeros_like(shared), where=whole > 0)
        enough = iou >= least[t]
        batches.append(Overlaps(d[enough], t[enough], iou[enough]))
    return gathered(batches)


def near_pairs(
    detected: Floats, detected_group: Indices, true: Floats, true_group: Indices, most: Floats
) -> Overlaps:
    """Pairs within a group whose locations are no further apart than `most`, the limit for each true box."""
    batches = []
    for d, t in _pairs(detected_group, true_group):
        across, along = (detected[d] - true[t]).T
        distance: Floats = np.hypot(across, along).round(9)  # or 2.2 would not be within 2 of 0.2
        enough = distance <= most[t]
        batches.append(Overlaps(d[enough], t[enough], -distance[enough]))
    return gathered(batches)


def gathered(batches: Sequence[Overlaps]) -> Overlaps:
    none = Overlaps(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
    parts = ((each.detection, each.truth, each.fit) for each in (none, *batches))
    return Overlaps(*map(np.concatenate, zip(*parts, strict=True)))


def _edges(box: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    left, top, width, height = np.ascontiguousarray(box.T)
    return left, top, left + width, top + height, width * height


def _pairs(detected_group: Indices, true_group: Indices) -> Iterator[tuple[Indices, Indices]]:
    """Every detection with every true box of its group, in batches."""
    order = np.argsort(true_group, kind="stable")
    groups = true_group[order]
    first = np.searchsorted(groups, detected_group, side="left")
    count = np.searchsorted(groups, detected_group, side="right") - first
    before = np.cumsum(count) - count
    cuts = np.flatnonzero(np.diff(before // _PAIRS_AT_ONCE)) + 1
    for batch in np.split(np.arange(len(count)), cuts):
        if len(batch):
            d = np.repeat(batch, count[batch])
            yield d, order[first[d] + np.arange(len(d)) + before[batch[0]] - before[d]]
