"""What a requirement's bounds take for granted, and what a reader must know before relying on them."""

from collections.abc import Iterator

from acceptance.counting.counter import RequirementCounter
from acceptance.kinds.dispatch import rule_of
from acceptance.results.records import Dispersion, SliceResult
from acceptance.spec.resolution import ResolvedRequirement, Side
from acceptance.words import counted

FEW_CLUSTERS = 30
_BUNCHED = 0.01  # the p-value below which events that were declared independent are called bunched


def assumptions(requirement: ResolvedRequirement, slices: list[SliceResult]) -> list[str]:
    if requirement.stated.method == "observed":
        return []
    found = [each for side in requirement.sides for each in _of_side(requirement, side, slices)]
    stated = requirement.stated
    if stated.method == "sequential":
        found.append(f"The expected value, {stated.expect}, was fixed before testing began.")
    found += rule_of(requirement).assumptions()
    if requirement.baseline and not requirement.paired:
        found.append("The two releases were tested apart, under like conditions.")
    if stated.exclusions or stated.where:
        found.append("What is left out was chosen before the results were seen.")
    return list(dict.fromkeys(found))


def _of_side(requirement: ResolvedRequirement, side: Side, slices: list[SliceResult]) -> Iterator[str]:
    cluster, is_rate = " and ".join(side.data.cluster_columns), requirement.criterion.is_rate
    if not cluster:
        what = "Events occur independently, at a steady rate," if is_rate else "The trials are independent"
        yield f"{what} in '{side.name}'."
        return
    yield f"Rows of '{side.name}' that differ in {cluster} are independent."
    if is_rate:
        yield f"No one cause produces more than {counted(side.burst or 1, 'event')}."
    elif not requirement.stated.collapse and requirement.stated.weigh == "rows":
        sizes = sorted({int(s.largest_cluster) for s in slices if s.largest_cluster})
        unit = "windows" if requirement.stated.window else "trials"
        if len(sizes) == 1:
            yield f"No {cluster} has more than {sizes[0]:,} {unit} in a slice."
        else:
            span = f" ({sizes[0]:,} to {sizes[-1]:,})" if sizes else ""
            yield f"No {cluster} has more {unit} in a slice than the largest seen or stated there{span}."


def warnings(
    counter: RequirementCounter, dispersion: Dispersion | None, slices: list[SliceResult]
) -> list[str]:
    requirement, grid = counter.requirement, counter.grid
    found = [
        f"The values of '{axis.name}' are only those seen, so one that was never tested does not block."
        for axis in (grid.axes[name] for name in grid.per)
        if not axis.is_declared
    ]
    if not slices:
        found.append("No slice is left to judge.")
    if requirement.stated.method == "observed":
        return found
    few = [s for s in slices if s.exposure and s.clusters is not None and s.clusters < FEW_CLUSTERS]
    if few and requirement.side.exposure_name == requirement.side.name:
        where = (
            f"{len(few):,} of the slices {'has' if len(few) == 1 else 'have'}"
            if len(slices) > 1
            else "There are"
        )
        found.append(
            f"{where} fewer than {FEW_CLUSTERS} clusters, so the bound speaks of these clusters only."
        )
    elif few:
        found.append(
            f"The event log has fewer than {FEW_CLUSTERS} clusters{' in some slices' * (len(slices) > 1)}, "
            "so the bound speaks of these clusters only."
        )
    if dispersion and dispersion.p_value < _BUNCHED:
        found.append(
            f"The events bunch in some rows, with {dispersion.index:.1f} times the variance of independent "
            "ones, so the bounds may be too narrow. State 'correlated_by' and 'burst'."
        )
    return found
