"""Splits a requirement with `limits` or `per_each` into parts, each with one criterion and one `per`.

A part is counted, judged and planned like any other requirement, so no kind of requirement has to know
of either key.
"""

from dataclasses import replace

from acceptance.spec.resolution import ResolvedRequirement
from acceptance.words import fold


def parts_of(requirement: ResolvedRequirement) -> list[ResolvedRequirement]:
    """One for each condition under `per_each` and each distinct limit. Some may turn out to have no slice."""
    stated = requirement.stated
    if requirement.part_of or not (stated.limits or stated.per_each):
        return [requirement]
    parts: list[ResolvedRequirement] = []
    for per in stated.slicings:
        named = set(map(fold, per))
        limits = tuple(limit for limit in requirement.limits if named >= set(map(fold, limit.values)))
        # The criterion's own limit comes last among the limits, and first among the parts.
        for criterion, expect in dict.fromkeys((limit.criterion, limit.expect) for limit in reversed(limits)):
            parts.append(
                replace(
                    requirement,
                    stated=stated.model_copy(update={"per": per}),
                    criterion=criterion,
                    expect=expect,
                    limits=limits,
                    part_of=requirement,
                    part_number=len(parts),
                )
            )
    return parts
