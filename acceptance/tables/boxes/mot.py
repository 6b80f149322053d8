"""Reads MOTChallenge text: frame, track, left, top, width, height, then a flag or a score."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from acceptance.errors import InputError
from acceptance.spec.boxes import Boxes
from acceptance.tables.boxes.files import Pairs, pair_files, read_text, sequence_info
from acceptance.tables.boxes.lines import Lines
from acceptance.tables.boxes.scene import BoxList, Columns, Floats, Indices, Role, Scene, encode
from acceptance.tables.boxes.sequences import Frames, lay_out, stated_lengths, tracks
from acceptance.words import listing

# Classes 1 to 13 of MOT16 and later (Milan et al., 2016), and those that its scoring excuses.
_CLASSES = (
    *("pedestrian", "person_on_vehicle", "car", "bicycle", "motorbike", "non_mot_vehicle", "static_person"),
    *("distractor", "occluder", "occluder_on_ground", "occluder_full", "reflection", "crowd"),
)
_LOOKALIKES: dict[str, tuple[str, ...]] = {
    "pedestrian": ("person_on_vehicle", "static_person", "distractor", "reflection")
}
_FRAME, _TRACK, _BOX, _FLAG_OR_SCORE, _CLASS, _VISIBILITY = 0, 1, slice(2, 6), 6, 7, 8
_WIDEST = 10


def read(boxes: Boxes, folder: Path) -> Scene:
    pairs = pair_files(boxes, folder)
    truth, true = _side(pairs.truth, 6, "MOT truth has 6 to 10: frame, track, left, top, width, height, ...")
    detections, detected = _side(pairs.detections, 7, "MOT detections have 7 to 10, the 7th being the score.")
    lengths = _recorded_lengths(pairs) | stated_lengths(pairs.names, boxes.frames)
    timeline = lay_out(pairs.names, truth, detections, 1, lengths)
    role = _roles(truth.lines, true)
    true[~np.isnan(true[:, -1]), _CLASS:] = -1  # a line of 10 ends in world coordinates
    label, labels = _true_labels(truth.lines, true[:, _CLASS])
    usual = [labels[n] for n in np.unique(label[role == Role.OBJECT])] or [_CLASSES[0]]
    columns: Columns = {
        "track": tracks(truth, truth.lines.whole(true[:, _TRACK], "track"), role == Role.OBJECT)
    }
    if (true[:, _VISIBILITY] >= 0).any():
        columns["visibility"] = np.where(true[:, _VISIBILITY] >= 0, true[:, _VISIBILITY], np.nan)
    claimed, requirements = _detected_labels(detections.lines, detected, boxes, boxes.classes or usual)
    return Scene(
        images=timeline.images,
        truth=BoxList(timeline.truth, label, labels, true[:, _BOX], columns),
        role=role,
        detections=BoxList(timeline.detections, claimed, requirements, detected[:, _BOX]),
        score=detected[:, _FLAG_OR_SCORE],
        usual_classes=usual,
        lookalikes=_LOOKALIKES,
        notes=timeline.notes,
    )


def _side(paths: Sequence[Path], narrowest: int, expected: str) -> tuple[Frames, Floats]:
    """Files may differ in width, as those of MOT17 do. What a file lacks is NaN."""
    files = [Lines.of([path]) for path in paths]
    tables = [np.empty((0, _WIDEST))]
    for lines in (lines for lines in files if lines.texts):
        if not narrowest <= lines.width <= _WIDEST:
            lines.refuse_layout(expected)
        tables.append(np.pad(lines.table()[0], ((0, 0), (0, _WIDEST - lines.width)), constant_values=np.nan))
    table = np.concatenate(tables)
    file = np.repeat(np.arange(len(files)), [len(lines.texts) for lines in files])
    places = Lines(paths, [], file, np.concatenate([lines.number for lines in files]))
    places.refuse_any(
        table[:, _BOX][:, 2:].min(axis=1) < 0,
        "the box has a negative size. Write left, top, width, height.",
    )
    return Frames(places, places.whole(table[:, _FRAME], "frame")), table


def _recorded_lengths(pairs: Pairs) -> dict[str, int]:
    lengths = {}
    for name, truth in zip(pairs.names, pairs.truth, strict=True):
        if path := sequence_info(truth):
            found = re.search(r"(?im)^\s*seqLength\s*=\s*([0-9]{1,12})\s*$", read_text(path))
            if not found:
                raise InputError(f"{path}: expected a line such as seqLength=600. Add it.")
            lengths[name] = int(found[1])
    return lengths


def _roles(lines: Lines, true: Floats) -> Indices:
    flag = np.nan_to_num(true[:, _FLAG_OR_SCORE], nan=1)
    lines.refuse_any(
        ~np.isin(flag, (-1, 0, 1)),
        "the 7th value of a true box is 1, or 0 to ignore it. Are 'truth' and 'detections' swapped?",
    )
    return np.where(flag == 0, Role.EXCUSED, Role.OBJECT)


def _true_labels(lines: Lines, numbers: Floats) -> tuple[Indices, list[str]]:
    """Without a class, a box is a pedestrian. A number that MOTChallenge does not use is its own name."""
    whole = lines.whole(np.where(numbers >= 0, numbers, 1), "class")
    distinct, codes = np.unique(whole, return_inverse=True)
    names = [_CLASSES[n - 1] if 1 <= n <= len(_CLASSES) else str(n) for n in distinct]
    merged, labels = encode([*names, *_CLASSES])
    return merged[codes], labels


def _detected_labels(
    lines: Lines, detected: Floats, boxes: Boxes, judged: Sequence[str]
) -> tuple[Indices, list[str]]:
    """The format gives detections no class, but some trackers write one as the 8th value."""
    numbers = np.nan_to_num(detected[:, _CLASS], nan=-1)
    distinct, codes = np.unique(numbers, return_inverse=True)
    if boxes.detection_classes:
        lines.whole(numbers, "class")
        return codes, [str(int(number)) for number in distinct]
    if len(distinct) > 1 and (distinct == np.floor(distinct)).all():
        raise InputError(
            f"{boxes.detections}: the 8th values ({listing(int(n) for n in distinct)}) look like classes. "
            "Say what they mean, as in  "
            f"detection_classes: {{{int(distinct[0])}: {judged[0]}, others: none}}."
        )
    if len(judged) > 1:
        raise InputError(
            f"{boxes.detections}: these detections have no class, so they cannot be judged as "
            f"{listing(judged)} at once. Name one under 'classes', or add 'detection_classes'."
        )
    return np.zeros(len(detected), dtype=np.int64), [judged[0]]
