"""The records of one slice: its counts, its bounds and its verdict."""

from typing import Literal

from acceptance.results.fields import Record, optional
from acceptance.results.plans import Progress
from acceptance.verdict import Verdict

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
