"""What a requirement's bounds take for granted, and what a reader must know before relying on them."""

from collections.abc import Iterator

from acceptance.counting.counter import RequirementCounter
from acceptance.kinds.dispatch import rule_of
from acceptance.kinds.weighting import weighting_assumptions
from acceptance.results.records import SliceResult
from acceptance.spec.resolution import ResolvedRequirement, Side
from acceptance.stats.tallies import Pairs, Releases, Tally
from acceptance.stats.values import PairedValues
from acceptance.words import counted, plain_number


def assumptions(requirement: ResolvedRequirement, tally: Tally) -> list[str]:
    if requirement.stated.method == "observed":
        return []
    found = [each for side in requirement.sides for each in _of_side(requirement, side)]
    stated = requirement.stated
    if stated.method == "sequential":
        found.append(f"The expected value, {stated.expect}, was fixed before testing began.")
    found += rule_of(requirement).assumptions()
    found += weighting_assumptions(requirement.side)
    if isinstance(tally, Releases) and not isinstance(tally, Pairs | PairedValues):
        found.append("The two releases were tested apart, under like conditions.")
    if stated.exclusions or stated.where:
        found.append("What is left out was chosen before the results were seen.")
    return list(dict.fromkeys(found))


def _of_side(requirement: ResolvedRequirement, side: Side) -> Iterator[str]:
    cluster, is_rate = " and ".join(side.data.cluster_columns), requirement.criterion.is_rate
    if not cluster:
        what = "Events occur independently, at a steady rate," if is_rate else "The trials are independent"
        yield f"{what} in '{side.name}'."
        return
    yield f"Rows of '{side.name}' that differ in {cluster} are independent."
    if per := requirement.criterion.per:
        beyond = " beyond what the limit allows for its exposure" * (side.exposure_name == side.name)
        yield f"No {cluster} has more than {counted(side.burst or 1, 'event')}{beyond}."
        if largest := requirement.largest_exposure:
            yield f"No {cluster} has more than {plain_number(largest)} {per.unit}."
    elif requirement.weighing == "rows" and (size := requirement.largest_cluster):
        trial = "window" if requirement.stated.window else "trial"
        yield f"No {cluster} has more than {counted(size, trial)}."


def warnings(counter: RequirementCounter, slices: list[SliceResult]) -> list[str]:
    grid = counter.grid
    found = [
        f"The values of '{axis.name}' are only those seen, so one that was never tested does not block."
        for axis in (grid.axes[name] for name in grid.per)
        if not axis.is_declared
    ]
    if not slices:
        found.append("No slice is left to judge.")
    return found
