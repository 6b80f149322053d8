"""A requirement with several limits is planned in parts, and shown as one."""

import math
import statistics
from dataclasses import replace

from acceptance.planning.campaign import CampaignPlan, RequirementPlan


def by_requirement(plan: CampaignPlan) -> list[list[RequirementPlan]]:
    """Each requirement's parts."""
    parts: dict[str, list[RequirementPlan]] = {}
    for part in plan.requirements:
        parts.setdefault(part.requirement.id, []).append(part)
    return list(parts.values())


def as_one(parts: list[RequirementPlan]) -> RequirementPlan:
    """With the slices of all parts. Its basis is that of a part that needs a fresh test, if any does."""
    lead = max(parts, key=lambda part: (part.needs_fresh_test, part.basis != "none"))
    if len(parts) == 1:
        return replace(lead, requirement=lead.requirement.whole)
    slices = [each for part in parts for each in part.slices]
    powers = [part.power for part in parts if part.power is not None]
    averages = [each.average for each in slices if each.average]
    return replace(
        lead,
        requirement=lead.requirement.whole,
        slices=slices,
        power=math.prod(powers) if powers else None,
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
        mean_size=statistics.fmean(averages) if averages else None,
    )
