"""What a reader must know about a campaign's plan: what it assumes, and why a slice has no size."""

from collections.abc import Iterator, Sequence

import numpy as np

from acceptance.kinds.dispatch import rule_of
from acceptance.planning.least import has_clumps
from acceptance.planning.outlook import OneCount, Outlook, TwoCounts
from acceptance.planning.pools import Sizing
from acceptance.planning.weighing import choices_for, leaves_clusters_open
from acceptance.spec.resolution import ResolvedRequirement
from acceptance.stats.bounds import quotient
from acceptance.words import listing

EACH_VALUE = "(each value)"  # stands for the values of a `seen` condition before there are results


def why_no_size(requirement: ResolvedRequirement, outlook: Outlook, n: int) -> str:
    if requirement.stated.method == "observed":
        return "judged as observed, so no size gives it confidence; set at_least to plan one"
    if outlook.basis == "none" and isinstance(outlook, TwoCounts):
        return "the size depends on how often each release fails; it needs the baseline's results"
    if outlook.basis == "none" and isinstance(outlook, OneCount) and outlook.model.wants_events:
        return "a rate with a limit from below has no smallest test; state expect"
    if outlook.hopeful[n]:
        return "it would need more than 1e15 trials or 1e9 failures"
    if outlook.basis == "baseline":
        return "a release no better than its baseline is unlikely to pass; state expect"
    if outlook.basis == "stated":
        return "the expected value is out of reach of the results in hand, or too close to the limit"
    return "the results so far are no better than the limit; improve the system, or state expect"


def of_campaign(sizings: Sequence[Sizing]) -> list[str]:
    notes = []
    if from_results := [d.requirement.id for d in sizings if d.outlook.basis == "results"]:
        notes += [
            f"Expected values for {listing(from_results)} come from the results in hand, and the chances "
            "take them to be true. Those results then help to choose the size, so the confidence holds "
            "only for a fresh test of the planned size."
        ]
    rated = [sizing.requirement.side.name for sizing in sizings if sizing.outlook.basis != "none"]
    if len(set(rated)) < len(rated):
        notes += [
            "The chance that all pass takes the slices to be independent. Requirements that count the same "
            "failures pass together more often than that."
        ]
    if any(EACH_VALUE in values.values() for sizing in sizings for values in sizing.slices[:1]):
        notes += [
            f"{EACH_VALUE} counts as one slice in totals and chances. Declare the values to count each."
        ]
    return [*notes, "Fix the sizes before testing. Adding tests until a slice passes voids the confidence."]


def of_requirement(sizing: Sizing, undeclared: int) -> list[str]:
    notes = [] if sizing.requirement.stated.method == "observed" else [*_of_kind(sizing)]
    if np.any(sizing.more > np.maximum(sizing.planned - sizing.outlook.in_hand, 0) * (1 + 1e-9)):
        notes += ["What is to collect includes what other requirements lack in parts of the same slice."]
    if undeclared:
        notes += [
            f"Values that the file does not declare make {undeclared:,} of these slices. They are judged "
            "and planned like any other: declare them, or mend the data."
        ]
    return notes


def _of_kind(sizing: Sizing) -> Iterator[str]:
    requirement, outlook = sizing.requirement, sizing.outlook
    stated, criterion = requirement.stated, requirement.criterion
    if isinstance(outlook, TwoCounts):
        yield from _of_two_counts(outlook)
    elif outlook.model.is_auc:
        yield "The chance is for the least favourable scores, and usually higher."
    elif has_clumps(requirement):
        yield _of_clusters(sizing, outlook)
    if leaves_clusters_open(requirement):
        yield f"No size passes until the file says how much one cluster can count. {choices_for(requirement)}"
    if criterion.quantile:
        yield "The expected value and the failures are those of the share of values beyond the limit."
    if stated.mix:
        yield ("Test each stratum in its share of the mix. The one furthest behind sets what is in hand.")
    if stated.method == "sequential":
        yield "A slice may stop as soon as it passes. The chance is for one look at the planned size."
    if criterion.is_rate and requirement.at_least and not requirement.at_least_exposure:
        yield f"Each slice needs at least {requirement.at_least:,.0f} clusters."


def _of_two_counts(outlook: TwoCounts) -> Iterator[str]:
    positives = outlook.contrast.positives
    if positives is None:
        yield "Sizes are for each release."
    elif positives.size:
        shares = " to ".join(dict.fromkeys(f"{end * 100:.3g}%" for end in (positives.min(), positives.max())))
        yield f"Sizes count positives and negatives together, with {shares} of them positive."
    if outlook.basis == "baseline":
        yield "Only the baseline has results. The release is taken to fail as often, but independently of it."
    if outlook.basis != "none":
        yield "The chance rests on a normal approximation to the two counts."


def _of_clusters(sizing: Sizing, outlook: OneCount) -> str:
    requirement = sizing.requirement
    shape, is_rate = outlook.model.shape, requirement.criterion.is_rate
    if shape is None or not outlook.in_hand.any() or outlook.model.mixed:
        if is_rate:
            return f"Events are taken to come in full bursts of {rule_of(requirement).burst:,.0f}."
        said = "Clusters are taken to fail throughout or not at all"
        if requirement.cap == 1:
            return f"{said}."
        return f"{said}, and each to count as much as one can. Shorter ones need more: run a pilot."
    if is_rate:
        clusters = quotient(np.where(np.isfinite(sizing.more), sizing.more, 0), shape.mean).sum()
        more = f" What is to collect is about {np.ceil(clusters):,.0f} more clusters like those." * bool(
            clusters
        )
        return f"Events are taken to bunch as those in hand do, so the chance is approximate.{more}"
    return "Clusters are taken to be like those in hand, so chances and failing trials are approximate."
