"""The result of a check: all that any format shows. Its JSON is a stored, versioned format."""

from collections.abc import Sequence
from datetime import date
from typing import Any, Literal

from acceptance.results.definitions import Definition, GoalResult
from acceptance.results.fields import Record, optional
from acceptance.results.plans import Progress, StoredPlan
from acceptance.verdict import Operator, Verdict, worst

FORMAT = 1
Count = int | float  # whole, except under `weigh: clusters` and `auc`


class Measured(Record):
    """Counts, and the estimate and one-sided bounds that follow from them."""

    events: Count
    """For measured values, those that are themselves beyond the limit."""
    trials: Count | None = optional()
    exposure: float | None = optional()
    """For a rate, in the criterion's unit."""
    clusters: int | None
    estimate: float | None
    """For a rate, per the criterion's amount. Null, like the bounds, where there is none."""
    lower: float | None
    upper: float | None
    method: str
    guarantee: Literal["proven", "simulated", "none"] | None = optional()
    """Whether the bound is proven to keep its risk, was only seen to in simulation, or carries no confidence.
    """


class Settle(Record):
    """The size of a fresh test that would settle an inconclusive slice."""

    unit: str
    """`trials`, `clusters` or the criterion's unit of exposure."""
    if_no_more_failures: float | None
    """The size at which the failures seen so far would pass."""
    size: float | None = optional()
    """The size to act on: a fresh test of it passes with the chance `power`, if `expect` is true."""
    power: float | None = optional()
    expect: float | None = optional()
    """The observed value, or the stated one if that is worse. Without a failure, it is short of perfect."""
    at_observed_rate: float | None
    """The size at which the observed rate would pass; null if more testing is unlikely to help."""


class Comparison(Record):
    """Both releases in one slice."""

    release: Measured
    baseline: Measured
    newly_failed: int | None = optional()
    newly_fixed: int | None = optional()


class Stratum(Record):
    """One part of a `mix`, within one slice."""

    values: dict[str, str]
    share: float
    events: Count
    size: float
    """Trials or, for a rate, exposure in the criterion's unit."""


class Classes(Record):
    """The two classes that `auc` and `prevalence` rest on."""

    positives: Count
    negatives: Count
    false_alarms: Count | None = optional()
    """For `prevalence`, whose slice counts the detected positives."""


class DoubtResult(Record):
    """What is probably wrong with a requirement's evidence. Until it is accepted, it holds back a pass."""

    id: str
    message: str
    accepted: bool
    reason: str | None
    """Why the requirement file accepts it."""


class SliceResult(Measured):
    slice: dict[str, str]
    verdict: Verdict
    limit: float | None = optional()
    """The limit that applies to it, on the scale of the requirement's. Results of release 0.1.0 have none."""
    lower_limit: float | None = optional()
    """Where the criterion has two limits, that from below."""
    waived: bool = False
    reason: Literal["untested", "empty stratum", "at_least", "doubt"] | None = optional()
    """Why it is inconclusive, where that is not the width of the bounds."""
    doubts: list[str] | None = optional()
    """The ids of the open doubts that touch it."""
    undeclared: bool | None = optional()
    """True if the file does not declare one of its values."""
    rule_of_three: float | None = optional()
    """Where there is no failure, the rule-of-three figure for the deciding bound."""
    effective_trials: float | None = optional()
    """The independent trials of equal weight that would give as precise an estimate."""
    largest_cluster: Count | None = optional()
    """The size that the worst-cluster bound assumes no cluster to exceed."""
    standard_deviation: float | None = optional()
    """Of the values, under `method: normal`."""
    share_of_positives: float | None = optional()
    """For a metric that holds only at the tested share of positives."""
    share_beyond: Measured | None = optional()
    """For a quantile, the share of values beyond the limit, which decides the verdict."""
    comparison: Comparison | None = optional()
    delong: tuple[float, float] | None = optional()
    """For `auc`, DeLong's bounds, for reference only."""
    classes: Classes | None = optional()
    strata: list[Stratum] | None = optional()
    settle: Settle | None = optional()
    progress: Progress | None = optional()
    """Under `--plan`."""


class LeftOut(Record):
    """Rows that a `where` or an `except` left out."""

    data: str
    by: Literal["data set", "where", "except", "sample"]
    """`data set` is the data set's own `where`, and `sample` stands for the rows that were not drawn."""
    rule: str
    reason: str | None = optional()
    rows: int
    failures: Count
    unknown: int = 0
    """Rows among them whose outcome cannot be read."""


class FailingRow(Record):
    file: str
    line: int
    """The line of a text file or a sheet; otherwise the row, counted from 1."""
    slice: dict[str, str]
    cells: dict[str, str]
    """The row's key and cluster, and the cells that the metric reads."""


class Dispersion(Record):
    """Whether events declared independent bunch in some rows."""

    index: float
    """The variance of the counts over a Poisson distribution's."""
    p_value: float


class LowerLimit(Record):
    """The limit from below, in a criterion that has one on each side."""

    operator: Operator
    value: float


class Limit(Record):
    """A criterion, taken apart."""

    metric: str
    operator: Operator
    value: float
    kind: Literal["proportion", "rate", "quantile", "auc", "mean"]
    """`mean` stands for `rms` too."""
    per: float | None = optional()
    unit: str | None = optional()
    against_baseline: Literal["difference", "ratio"] | None = optional()
    lower: LowerLimit | None = optional()
    """With it, `operator` and `value` are the limit from above."""
    range: tuple[float, float] | None = optional()
    """The least and the most that a measured value can be."""


class OtherLimit(Record):
    """An entry under `limits`."""

    values: dict[str, list[str]]
    """It applies to the slices that have one of these values of each condition."""
    limit: float
    lower_limit: float | None = optional()


class RequirementResult(Record):
    id: str
    title: str
    criterion: str
    verdict: Verdict
    advisory: bool = False
    """True if it does not count towards the verdict, the gate or the exit code."""
    rationale: str
    traces: list[str]
    about: dict[str, str] = {}
    """The file's free fields, such as an owner or an ASIL."""
    claim: str
    """The requirement as a plain sentence."""
    data: str
    baseline: str | None = optional()
    definition: Definition | None = optional()
    """What was counted. Results of release 0.1.0 have none."""
    baseline_definition: Definition | None = optional()
    limit: Limit
    per: dict[str, list[str]]
    """Each condition's values, in order."""
    per_each: list[str] | None = optional()
    """Those of the conditions that are not crossed. A slice has one of them, and all the others."""
    limits: list[OtherLimit] | None = optional()
    """The first that matches a slice applies to it, and otherwise `limit` does."""
    method: str
    """As the file asks: auto, rule_of_three, observed, sequential or normal."""
    confidence: float | None
    """Null under `observed`, whose verdict carries no confidence."""
    sides: int
    simultaneous: bool
    correlated_by: list[str]
    counted: str
    """What one of a slice's `trials` is: `trials`, `clusters`, `windows` or `pairs`."""
    at_least: str | None = optional()
    slices: list[SliceResult]
    rows_read: int
    rows_counted: int
    """Rows read, less those of this data set under `left_out`."""
    left_out: list[LeftOut]
    failing_row_count: int
    failing_rows: list[FailingRow]
    """The first few of the worst slice that has any. Against a paired baseline, those that newly fail."""
    dispersion: Dispersion | None = optional()
    doubts: list[DoubtResult] = []
    assumptions: list[str]
    """What the bounds take for granted."""
    warnings: list[str]
    """What a reader must know before relying on the verdict."""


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


class WaiverResult(Record):
    requirement: str
    slice: dict[str, str]
    reason: str
    approved_by: str
    expires: date
    covers: Literal["inconclusive", "fail"]
    up_to: str | None = optional()
    """The worst estimate that it excuses, as the file writes it."""
    status: Literal[
        "applied",
        "expired",
        "unmatched",
        "not needed",
        "does not cover",
        "not checked",
        "in doubt",
        "no reason",
        "exceeded",
    ]


class Provenance(Record):
    requirement_file: str | None
    """Null for requirements written in Python."""
    sha256: str
    included: list[FileRecord] | None = optional()
    """The files that the requirement file includes, directly or through another."""
    created: str
    """In UTC, as ISO 8601."""
    engine: str
    versions: dict[str, str]
    labels: dict[str, str]


class Result(Record):
    """The verdict on a requirement file, with its evidence."""

    format: Literal[1] = 1
    verdict: Verdict
    gate: Literal["open", "closed"]
    title: str
    about: dict[str, str] = {}
    """The file's free fields, such as the system and the document."""
    goals: list[GoalResult] = []
    signers: list[str] = []
    """The roles that must sign a pack of this result."""
    partial: bool
    """True if `--only` left out some of the file's requirements."""
    not_checked: list[str]
    requirements: list[RequirementResult]
    data: list[DataSetResult]
    waivers: list[WaiverResult]
    provenance: Provenance
    plan: StoredPlan | None = optional()
    """The plan that the test was held against."""
    resolved_file: dict[str, Any] | None = optional()
    """The requirement file as it was read, with every value as text. Results of release 0.1.0 have none."""

    @property
    def exit_code(self) -> int:
        """0 if the gate is open; otherwise that of the worst verdict that is not waived."""
        return blocking_verdict(self.requirements, self.goals).exit_code


def binding(requirements: Sequence[RequirementResult]) -> list[RequirementResult]:
    """Those that count towards the verdict, the gate and the exit code."""
    return [requirement for requirement in requirements if not requirement.advisory]


def overall_verdict(requirements: Sequence[RequirementResult], goals: Sequence[GoalResult] = ()) -> Verdict:
    """The worst verdict, waived or not. Advisory requirements alone show nothing."""
    return worst([worst(each.verdict for each in binding(requirements)), *_untraced(goals)])


def blocking_verdict(requirements: Sequence[RequirementResult], goals: Sequence[GoalResult] = ()) -> Verdict:
    """The worst verdict that no waiver excuses."""
    unexcused = (
        worst(Verdict.PASS if s.waived else s.verdict for s in r.slices) for r in binding(requirements)
    )
    return worst([worst(unexcused), *_untraced(goals)])


def gate_of(
    requirements: Sequence[RequirementResult], goals: Sequence[GoalResult]
) -> Literal["open", "closed"]:
    return "open" if blocking_verdict(requirements, goals) is Verdict.PASS else "closed"


def _untraced(goals: Sequence[GoalResult]) -> list[Verdict]:
    """There is no evidence for a goal that no requirement traces to."""
    return [Verdict.INCONCLUSIVE for goal in goals if not goal.requirements]
