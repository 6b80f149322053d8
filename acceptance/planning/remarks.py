"""What a reader must know about a campaign's plan: what it assumes, and why a slice has no size."""

from collections.abc import Iterator, Sequence

import numpy as np

from acceptance.kinds.dispatch import rule_of
from acceptance.planning.least import has_clumps, typical_cluster
from acceptance.planning.outlook import OneCount, Outlook, TwoCounts
from acceptance.planning.pools import Sizing
from acceptance.planning.values import ValueOutlook
from acceptance.planning.weighing import choices_for, leaves_clusters_open
from acceptance.spec.nouns import Nouns
from acceptance.spec.resolution import ResolvedRequirement
from acceptance.stats.bounds import quotient
from acceptance.words import listing, percent, plural

EACH_VALUE = "(each value)"  # stands for the values of a `seen` condition before there are results


def why_no_size(requirement: ResolvedRequirement, outlook: Outlook, n: int) -> str:
    if requirement.stated.method == "observed":
        return "judged as observed, so no size gives it confidence; set at_least to plan one"
    if isinstance(outlook, ValueOutlook):
        return outlook.why_no_size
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
    if from_results := dict.fromkeys(d.requirement.id for d in sizings if d.outlook.basis == "results"):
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
    if all(sizing.requirement.stated.method == "sequential" for sizing in sizings):
        return notes
    return [*notes, "Fix the sizes before testing. Adding tests until a slice passes voids the confidence."]


def of_requirement(sizing: Sizing, undeclared: int, has_pilot: bool) -> list[str]:
    notes = [] if sizing.requirement.stated.method == "observed" else [*_of_kind(sizing, has_pilot)]
    if np.any(sizing.more > np.maximum(sizing.planned - sizing.outlook.in_hand, 0) * (1 + 1e-9)):
        notes += ["What is to collect includes what other requirements lack in parts of the same slice."]
    if undeclared:
        notes += [
            f"Values that the file does not declare make {undeclared:,} of these slices. They are judged "
            "and planned like any other: declare them, or mend the data."
        ]
    return notes


def _of_kind(sizing: Sizing, has_pilot: bool) -> Iterator[str]:
    requirement, outlook = sizing.requirement, sizing.outlook
    stated, criterion = requirement.stated, requirement.criterion
    if isinstance(outlook, ValueOutlook):
        yield from outlook.notes
        return
    if isinstance(outlook, TwoCounts):
        yield from _of_two_counts(outlook, stated.disagreements)
    elif outlook.model.is_auc:
        yield "The chance is for the least favourable scores, and usually higher."
    if has_clumps(requirement) and np.isfinite(sizing.needed).any():
        yield _of_clusters(sizing, has_pilot)
    if leaves_clusters_open(requirement):
        yield f"No size passes until the file says how much one cluster can count. {choices_for(requirement)}"
    if criterion.quantile:
        yield "The expected value and the failures are those of the share of values beyond the limit."
    if stated.mix:
        yield ("Test each stratum in its share of the mix. The one furthest behind sets what is in hand.")
    if stated.method == "sequential":
        yield "Run check as the results come in. A slice stops as soon as it passes, or at its longest size."
    if criterion.is_rate and requirement.at_least and not requirement.at_least_exposure:
        yield f"Each slice needs at least {requirement.at_least:,.0f} clusters."


def _of_two_counts(outlook: TwoCounts, disagreements: float | None) -> Iterator[str]:
    positives = outlook.contrast.positives
    if positives is None:
        yield "Sizes are for each release."
    elif positives.size:
        shares = " to ".join(dict.fromkeys(f"{end * 100:.3g}%" for end in (positives.min(), positives.max())))
        yield f"Sizes count positives and negatives together, with {shares} of them positive."
    if disagreements and outlook.basis != "none":
        yield f"The releases are taken to disagree on {percent(disagreements)} of the trials."
    elif (
        outlook.basis == "none"
        and outlook.contrast.both is not None
        and outlook.contrast.rule.criterion.baseline == "difference"
    ):
        yield "For a fair chance, state  disagreements: P  where P is the share that just one release fails."
    elif outlook.basis == "baseline":
        yield "Only the baseline has results. The release is taken to fail as often, but independently of it."
    if outlook.basis != "none":
        yield "The chance rests on a normal approximation to the two counts."


def _of_clusters(sizing: Sizing, has_pilot: bool) -> str:
    requirement, outlook = sizing.requirement, sizing.outlook
    clusters, typical = plural(Nouns.of(requirement).cluster), typical_cluster(requirement)
    if requirement.criterion.is_rate:
        if not has_pilot:
            return f"Events are taken to come in full bursts of {rule_of(requirement).burst:,.0f}."
        said = "Events are taken to bunch as those in hand do."
        shape = isinstance(outlook, OneCount) and outlook.model.shape
        planned = np.where(np.isfinite(sizing.planned), sizing.planned, 0)
        count = np.ceil(quotient(planned, shape.mean).sum()) if shape else 0
        return said + f" The planned exposure is about {count:,.0f} {clusters} like those." * bool(count)
    if has_pilot:
        return f"The {clusters} are taken to be like those in hand."
    lengths = f"to have {typical:,.6g} trials on average, and " if typical and requirement.cap != 1 else ""
    return (
        f"The {clusters} are taken {lengths}to fail throughout or not at all. If they fail only in part, "
        "fewer will do, as a pilot would show."
    )
