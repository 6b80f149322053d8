"""The records that say what was counted, and what for."""

from acceptance.results.fields import Record, optional
from acceptance.verdict import Verdict


class ConditionDefinition(Record):
    """How a condition sorts the rows into slices."""

    reads: str
    """The column or the expression."""
    values: list[str] | None
    """The values or bins that must each be tested; null for whatever occurs."""
    edges: list[str] | None = optional()


class SampleDefinition(Record):
    """Which rows of a pool were labelled: the flagged ones, and one in so many of the others."""

    flagged: str
    one_in: int
    seed: str


class Definition(Record):
    """What a requirement counts in one data set, in the expressions of the requirement file."""

    data: str
    row: str | None = optional()
    """What the file calls a row, such as `frame`."""
    formula: str
    """The metric, such as `fn / (tp + fn)` or `sum(n_phantom) / sum(distance_km)`."""
    actual: str | None = optional()
    predicted: str | None = optional()
    counts: dict[str, str] | None = optional()
    """For a table that is already counted, the expressions for `tp`, `fn`, `fp` and `tn`."""
    matching: str | None = optional()
    """For boxes, when a detection matches a true box."""
    columns: dict[str, str] | None = optional()
    """The columns that a derived data set computes."""
    weight: str | None = optional()
    """With this or `sample`, a slice's counts are plain, and its estimate and bounds are weighted."""
    largest_weight: float | None = optional()
    sample: SampleDefinition | None = optional()
    labels_reveal: float | None = optional()
    """The least share of the true failures that the labels show, where that is not all."""
    filters: list[str]
    """Every `where` that a row must meet: those of the data sets, and then the requirement's."""
    exceptions: list[str]
    """The slices under `except`, each with its reason."""
    conditions: dict[str, ConditionDefinition]


class GoalResult(Record):
    """A goal, with the verdicts of the requirements that trace to it rolled up."""

    id: str
    title: str
    verdict: Verdict
    """The worst of its requirements. It is no pass if there is none, or if one was not checked."""
    requirements: list[str]
    """The ids of all that trace to it and count towards the gate. With none, the goal closes the gate."""
    waived: bool
    """True if it does not pass, but waivers excuse every slice that does not."""
