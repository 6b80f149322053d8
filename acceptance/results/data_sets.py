"""The records of one data set: its files, its confusion matrix and its curves."""

from typing import Literal

from acceptance.results.fields import Record, optional
from acceptance.results.slices import Measured
from acceptance.verdict import Operator


class FileRecord(Record):
    path: str
    """As seen from the requirement file's folder."""
    sha256: str
    bytes: int


class Replacement(Record):
    column: str
    old: str
    """Empty for `fill`."""
    new: str
    cells: int


class ConfusionMatrix(Record):
    """Over all rows that the data set's own `where` keeps."""

    tp: int
    fn: int
    fp: int
    tn: int | None
    unknown: int
    """Rows whose outcome cannot be read. The metrics that would depend on them are absent."""
    confidence: float
    sides: int
    metrics: dict[str, Measured]
    share_of_positives: float | None
    always_no_accuracy: float | None
    """The accuracy of always answering no."""


class Curve(Record):
    """How the rows of one slice trade misses for false alarms."""

    slice: dict[str, str]
    positives: int
    negatives: int | None
    """Null where there are no true negatives."""
    exposure: float | None = optional()
    auc: float | None
    average_precision: float | None
    tp: int
    """At the file's threshold, like `fp`."""
    fp: int
    points: list[tuple[float, int, int]] | None = optional()
    """Some of the exact curve's points: a score, and the TP and FP if it and all stronger ones detect."""


class Allowed(Record):
    """What a requirement allows: at least this precision, and at most this of the others."""

    requirement: str
    metric: Literal["miss_rate", "false_positive_rate", "precision", "false_alarms"]
    limit: float


class CurveGroup(Record):
    """The slices that some requirements share."""

    requirements: list[str]
    per: list[str]
    allowed: list[Allowed]
    slices: list[Curve]


class Curves(Record):
    """ROC and precision-recall curves, for reference."""

    score: str
    operator: Operator
    threshold: float | None
    """Null if it is infinite, as in `score > -inf`."""
    per: float | None = optional()
    unit: str | None = optional()
    """False alarms are stated `per` so many of this unit of exposure."""
    overall: Curve
    allowed: list[Allowed]
    groups: list[CurveGroup]
    left_out: list[str]
    """Requirements whose slices have no curves here, since there are too many."""


class DataSetResult(Record):
    name: str
    row: str | None = optional()
    """What the file calls a row, such as `frame`."""
    files: list[FileRecord]
    identified_by: str | None = optional()
    """How the data were identified, where there is no file to hash."""
    given: list[str] | None = optional()
    """The paths given in place of the requirement file's own, as seen from its folder."""
    rows_read: int
    rows_left_out: int
    """By the data set's own `where`."""
    filled: list[Replacement]
    replaced: list[Replacement]
    matrix: ConfusionMatrix | None = optional()
    curves: Curves | None = optional()
    no_curves: Literal["many rows", "unknown rows", "spark", "weights"] | None = optional()
    """Why a data set with a score has none."""
