"""What `weight`, `sample` and `labels_reveal` can go with, and how they are put into words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from acceptance.words import joined, percent, plain_number

if TYPE_CHECKING:
    from acceptance.kinds.rule import Problems, Rule
    from acceptance.spec.resolution import ResolvedRequirement, Side

_AS_A_SHARE = (
    "Limit the share of values beyond the limit instead, with a metric such as  {beyond: {events: x > 0.5}}."
)
_WHOLE_TABLE = "Judge it on a data set whose rows all count the same."


def weighting_problems(kind: type[Rule], requirement: ResolvedRequirement) -> Problems:
    """A requirement that cannot honour one of the three keys is refused, so that none is ever ignored."""
    for side in requirement.sides:
        yield from _of_sources(requirement, side)
        if side.data.weighted_by:
            yield from _of_weights(kind, requirement, side)
        if side.data.labels_reveal < 1:
            yield from _of_labels(kind, requirement, side)


def _of_sources(requirement: ResolvedRequirement, side: Side) -> Problems:
    from acceptance.spec.groups import lineage  # slow to import, and no plan for one criterion needs it

    data_sets, data = requirement.data_sets, side.data
    for name in lineage(side.name, data_sets)[1:]:
        origin = data_sets[name]
        if origin.sample:
            yield (
                "criterion",
                f"'{side.name}' groups the rows of '{name}', of which 'sample' labels only some. Judge "
                f"'{name}' itself, with the groups as its clusters in 'correlated_by'.",
            )
        elif origin.weight and not data.weight:
            yield (
                "criterion",
                f"'{side.name}' groups the weighted rows of '{name}'. Give it 'weight' and 'largest_weight' "
                "too. A column that is the same throughout each group carries over.",
            )
        if origin.labels_reveal < 1 and "labels_reveal" not in data.model_fields_set:
            yield (
                "criterion",
                f"'{side.name}' groups the rows of '{name}', whose labels do not show every failure. Give it "
                "its own 'labels_reveal': the least share of the failing groups that the labels show.",
            )
    if side.exposure_name and side.exposure_name != side.name:
        for name in (side.name, *lineage(side.exposure_name, data_sets)):
            if key := data_sets[name].weighted_by:
                yield (
                    "criterion",
                    f"'{key}' on '{name}' cannot go with 'exposure_from', since the exposure must carry the "
                    "same weights as its events. Put both in one table, with a row for each run or drive.",
                )


def _of_weights(kind: type[Rule], requirement: ResolvedRequirement, side: Side) -> Problems:
    stated, key = requirement.stated, f"'{side.data.weighted_by}' on '{side.name}'"
    as_clusters = "Write  correlated_by: row  on the data set, with"
    if "weight" not in kind.features:
        remedy = _AS_A_SHARE if requirement.criterion.quantile else _WHOLE_TABLE
        if stated.mix:
            remedy = "Remove 'mix', and let the weights carry the operating domain's shares."
        name = "a rate or a mean against a baseline" if stated.baseline and not stated.mix else kind.name
        yield "criterion", f"{name} has no bound for weighted rows, so it cannot go with {key}. {remedy}"
    elif requirement.paired and (requirement.weighing != "rows" or stated.window):
        yield (
            "baseline",
            f"with {key}, releases are paired row by row, so not under 'weigh', 'collapse' or 'window'. For "
            "an unpaired comparison, remove 'key' from one of them.",
        )
    elif requirement.paired and not requirement.side.data.weighted_by:
        yield "baseline", f"pairs take the release's weights, against {key}. Give the release the same."
    elif stated.method == "rule_of_three":
        yield "method", f"the rule of three counts every trial the same, against {key}. Remove 'method'."
    elif requirement.criterion.is_rate and not side.data.cluster_columns and stated.method != "observed":
        if not requirement.criterion.is_upper:
            yield (
                "criterion",
                f"with {key}, a limit from below needs the most exposure that one row can have. "
                f"{as_clusters} 'burst' and 'largest_exposure'.",
            )
        elif stated.method == "sequential":
            yield (
                "method",
                f"with {key}, a sequential test needs the most events that one row can hold. "
                f"{as_clusters} 'burst'.",
            )


def _of_labels(kind: type[Rule], requirement: ResolvedRequirement, side: Side) -> Problems:
    stated, key = requirement.stated, f"'labels_reveal' on '{side.name}'"
    remedy = "Judge it on a data set whose labels show every failure."
    if "labels_reveal" not in kind.features:
        yield "criterion", f"{kind.name} cannot go with {key}: it has no one count of failures. {remedy}"
    elif requirement.criterion.is_rate and not requirement.criterion.is_upper:
        yield "criterion", f"a rate with a limit from below has no failures for {key} to scale. {remedy}"
    elif stated.method == "observed":
        yield "method", f"{key} widens a bound, and 'method: observed' has none. Remove 'method'."
    elif stated.window or stated.collapse == "all":
        feature = "window" if stated.window else "collapse"
        yield (
            feature,
            f"'{feature}' cannot go with {key}: it fails only where several trials do, and the labels may "
            f"show a smaller share of those. {remedy}",
        )


def weighting_sentences(side: Side) -> Iterator[str]:
    """The sentences that a requirement's claim gains from weights, samples and imperfect labels."""
    data = side.data
    if data.weight and data.largest_weight:
        yield f"Each row has the weight {data.weight}, which is at most {plain_number(data.largest_weight)}."
    if sample := data.sample:
        unit = joined(list(data.drawn_by)) if data.drawn_by != data.key else "row"
        yield (
            f"Each {unit} flagged by '{sample.flagged}' was labelled, and 1 in {sample.one_in:,} of the "
            f"others, which have the weight {sample.one_in:,}."
        )
    if data.labels_reveal < 1:
        yield f"The bound allows for labels that show only {percent(data.labels_reveal)} of the failures."


def weighting_assumptions(side: Side) -> Iterator[str]:
    data = side.data
    if data.weight and data.largest_weight:
        yield (
            f"The weights of '{side.name}' are in proportion to what each row stands for in the operating "
            f"domain, and the design can give none above {plain_number(data.largest_weight)}."
        )
    if data.sample:
        yield f"The pool '{side.name}' holds every trial, and its seed was fixed before any label was seen."
    if data.labels_reveal < 1:
        yield (
            f"The labels of '{side.name}' show at least {percent(data.labels_reveal)} of the true failures "
            "in each slice."
        )
