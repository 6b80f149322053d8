"""A data set made by matching detected boxes to true ones."""

import math
from collections import Counter
from typing import Literal, Self

from pydantic import model_validator

from acceptance.errors import InputError
from acceptance.spec.expressions.parsing import parse_expression
from acceptance.spec.expressions.tree import Call, Column, Constant, Node
from acceptance.spec.fields import Model, NotEmpty, Share, Whole, Word, Words
from acceptance.words import fold

MATCH_COLUMNS = ("kind", "actual", "score", "images", "iou", "position_error")  # they tell how a row came out
_MOT_COLUMNS = [{"score": str(place)} for place in range(7, 11)]


class Boxes(Model):
    """Boxes to match, in place of a table of hits and misses."""

    format: Literal["coco", "kitti", "mot"]
    """The format of both the true boxes and the detections."""
    truth: Word
    """The true boxes: a file, or for KITTI and MOT also a folder or a glob."""
    detections: Word
    """The detected boxes, with their scores."""
    iou: Share = 0.5
    """The least intersection over union at which a detection matches."""
    classes: NotEmpty[Words] | None = None
    """The classes to judge, by their names in the truth. The default is all of them."""
    detection_classes: dict[Word, Word] = {}
    """The true class for each of the detector's numbers or names, as {0: person, others: none}."""
    lookalikes: dict[Word, Words] | None = None
    """For a class, the true classes on which its detections are no false alarms, as {car: [van]}."""
    attributes: Word | None = None
    """A table with one row for each image or sequence, whose columns are added."""
    frames: dict[Word, Whole] = {}
    """The number of frames of a KITTI or MOT sequence, where its labels end before it does."""
    split: Word | None = None
    """A text file that names the KITTI or MOT images or sequences to judge, one a line."""
    columns: dict[Word, Word] = {}
    """Where MOT detections have their score, if it is not the 7th value, as {score: 9}."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 0 < self.iou <= 1:
            raise InputError("'iou' must be above 0 and at most 1. A usual value is 0.5.")
        if self.format == "coco" and (self.frames or self.split):
            raise InputError("a COCO file lists its own images. Remove 'frames' and 'split'.")
        if self.columns and (self.format != "mot" or self.columns not in _MOT_COLUMNS):
            raise InputError(
                "'columns' gives the place of a MOT detection's score, from 7 to 10: {score: 9}."
            )
        for key in ("detection_classes", "lookalikes", "frames"):
            for name, count in Counter(map(fold, getattr(self, key) or ())).items():
                if count > 1:
                    raise InputError(f"'{name}' is under '{key}' twice. Letter case does not count.")
        return self


def has_threshold(predicted: str) -> bool:
    """Whether it depends on how high the score is. `score > -inf` only asks whether there is a detection."""

    def reads_score(node: Node) -> bool:
        if not isinstance(node, Call):
            return node == Column("score")
        infinite = any(isinstance(a, Constant) and a.value == -math.inf for a in node.args)
        return not (infinite and node.op in (">", "!=")) and any(map(reads_score, node.args))

    return reads_score(parse_expression(predicted))
