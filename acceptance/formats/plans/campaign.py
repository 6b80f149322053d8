"""The plan for a requirement file, as people read it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from acceptance.formats.check.slices import slice_name
from acceptance.formats.common import numbers
from acceptance.formats.plans import words
from acceptance.formats.plans.sheet import Section, Sheet, Table
from acceptance.formats.plans.words import Words
from acceptance.planning.campaign import CampaignPlan, Collection, RequirementPlan, SlicePlan
from acceptance.planning.model import Model
from acceptance.planning.natural import Bottleneck
from acceptance.planning.pools import Source
from acceptance.words import listing

_MOST_CHARTED = 40  # requirements
_NAMED = 3  # sources in the headline


def campaign_sheet(plan: CampaignPlan) -> Sheet:
    requirements = plan.requirements
    sections = [_collections(plan)] if plan.collections else []
    sections += [_requirement(r, plan, charted=n < _MOST_CHARTED) for n, r in enumerate(requirements)]
    subtitle = (
        f"{numbers.counted(len(requirements), 'requirement')}, {numbers.counted(plan.slice_count, 'slice')}."
    )
    title = f"Test plan for {plan.title}" if plan.title else "Test plan"
    return Sheet(title, subtitle, _headline(plan), [*_chances(plan)], sections, plan.notes, [*_gaps(plan)])


def _headline(plan: CampaignPlan) -> str:
    lacking = [found for found in plan.collections if found.to_collect]
    sized = all(s.planned is not None for r in plan.requirements for s in r.slices)
    if sized and not lacking and plan.power_given_results == 0:
        return "The planned sizes are in hand, but not every slice passes"
    if not lacking:
        return "The planned sizes are in hand" if sized else "Not every slice can be sized"
    if len(lacking) > _NAMED:
        return f"{len(lacking)} kinds of test data to collect"
    amounts = [f"{words.size(found.to_collect)} {_what(found.source)}" for found in lacking]
    return f"To collect: {', '.join(amounts)}"


def _what(source: Source) -> str:
    if source.what == "exposure":
        return source.unit
    return f"clusters of {source.what}" if source.unit == "clusters" else source.what


def _chances(plan: CampaignPlan) -> Iterator[str]:
    if unsized := sum(s.planned is None for r in plan.requirements for s in r.slices):
        yield f"The plan leaves out {numbers.counted(unsized, 'slice')} with no size, which must pass too."
    if plan.power is None:
        return
    which = f"the {plan.covered:,} of {plan.slice_count:,} slices that have a chance stated all pass"
    if plan.covered == plan.slice_count:
        which = "it passes" if plan.covered == 1 else f"all {plan.covered:,} slices pass"
    yield (
        f"In a fresh test of the planned sizes, {which} {words.chance(plan.power)} of the time "
        f"(wanted: {words.share(plan.wanted_power)})."
    )
    if plan.covered > 1:
        yield f"For that, each slice is sized to pass {words.share(plan.slice_power)} of the time."
    if plan.power_given_results is not None:
        after = words.chance(plan.power_given_results)
        whose = "the chance" if plan.covered == plan.slice_count else "the chance for those slices alone"
        yield f"If the results in hand count towards those sizes, {whose} is {after}."
        if any(r.basis == "results" for r in plan.requirements):
            yield "But they helped to choose the sizes, so only a fresh test keeps the confidence."


def _gaps(plan: CampaignPlan) -> Iterator[str]:
    if smallest := [r.requirement.id for r in plan.requirements if r.is_smallest]:
        said = f"With no 'expect' and no results, the plan for {listing(smallest)} is the smallest test."
        if plan.smallest_power is not None:
            chance = words.chance(plan.smallest_power)
            said += f" A system twice as good as the limits passes all of it {chance} of the time."
        yield f"{said} State 'expect', or run a pilot, for a plan with a fair chance."
    for found in plan.requirements:
        name = found.requirement.id
        if not found.slices:
            yield f"{name} has no slice to judge, so it cannot pass."
        spent = [s.slice for s in found.slices if s.to_collect == 0 and s.power_given_results == 0]
        if spent and found.requirement.stated.method != "sequential":
            yield (
                f"{name} has its planned size and does not pass for {_which(spent)}. Adding to it would void "
                "the confidence: improve the system, or run a fresh test."
            )
        for reason in dict.fromkeys(s.reason for s in found.slices if s.reason):
            which = _which([s.slice for s in found.slices if s.reason == reason])
            yield f"{name} has no size for {which}: {reason}."


def _which(slices: list[dict[str, str]]) -> str:
    return slice_name(slices[0]) if len(slices) == 1 else f"{len(slices):,} slices"


def _collections(plan: CampaignPlan) -> Section:
    rows = [
        [
            found.source.data,
            ", ".join(filter(None, (_what(found.source), found.source.where))),
            ", ".join(dict.fromkeys(name for lot in found.lots for name in lot.requirements)),
            words.size(found.planned),
            words.size(found.to_collect),
        ]
        for found in plan.collections
    ]
    table = Table.of(["data set", "what", "for", "planned", "to collect"], rows, words=3)
    shared = any(len({name for lot in c.lots for name in lot.requirements}) > 1 for c in plan.collections)
    notes = ["Slices that requirements share are counted once."] * shared
    if any(len({frozenset(lot.slice) for lot in c.lots if lot.slice}) > 1 for c in plan.collections):
        notes += ["Where requirements slice by different conditions, choose each test to serve them all."]
    if any(c.source.unit == "clusters" and len(c.lots) > 1 for c in plan.collections):
        notes += ["A cluster that passes through several slices serves each of them, so fewer may do."]
    return Section("What to collect", [table, *filter(None, map(_natural, plan.collections))], notes=notes)


def _natural(found: Collection) -> str:
    if found.natural is None:
        return ""
    whole, remaining, source = found.natural.whole, found.natural.remaining, found.source
    start = f"Natural driving for {source.data}"
    if whole.total is None:
        advice = "Stage it" if found.natural.stated else "State the condition's 'shares', or stage it"
        return f"{start} does not fill {slice_name(whole.slice)}, which has a share of 0 so far. {advice}."
    basis = "as stated" if found.natural.stated else "going by the results"
    said = f"{start} takes {_total(whole, source)} on average. The bottleneck is {_rare(whole)} {basis}."
    if remaining and remaining != whole:
        other = f", for {_rare(remaining)}" * (remaining.slice != whole.slice)
        said += f" With what is in hand, {_total(remaining, source)} remain{other}."
    return said


def _total(found: Bottleneck, source: Source) -> str:
    assert found.total is not None
    return (
        f"{words.size(found.total if source.what == 'exposure' else math.ceil(found.total))} {_what(source)}"
    )


def _rare(found: Bottleneck) -> str:
    return f"{slice_name(found.slice)} ({words.share(found.share)} of all)"


def _requirement(found: RequirementPlan, plan: CampaignPlan, *, charted: bool) -> Section:
    requirement = found.requirement
    say = Words(Model(found.rule), clusters=found.unit == "clusters")
    basis = {
        "stated": " The expected value is the stated one.",
        "results": " Expected values are from the results.",
    }
    level = "Judged as observed"
    if requirement.stated.method != "observed":
        level = f"Bounds are {numbers.confidence(requirement.confidence, found.rule.sides)}"
    parts: list[str | Table] = [*filter(None, [requirement.stated.title])]
    parts += [f"{level}. Sizes are in {say.unit}.{basis.get(found.basis, '')}"]
    parts += [_slices(found, say)] if found.slices else []
    if found.mean_size is not None:
        parts += [f"Stopping as soon as it passes, a slice takes {say.size(found.mean_size)} on average."]

    def figures() -> list[tuple[str, str]]:
        from acceptance.formats.plans.figures import of_requirement

        return of_requirement(found, say, plan.slice_power) if charted else []

    return Section(f"{requirement.id}: {requirement.criterion.text}", parts, figures, found.notes)


def _slices(found: RequirementPlan, say: Words) -> Table:
    """Those with no size come first, and then those that lack most. Columns that say nothing are left out."""
    slices = sorted(found.slices, key=lambda s: -math.inf if s.to_collect is None else -s.to_collect)
    first = slices[0]
    alike = len(slices) > 1 and all(replace(s, slice=first.slice) == first for s in slices)
    columns: dict[str, Callable[[SlicePlan], str]] = {
        "slice": lambda s: f"each of {len(found.slices):,}" if alike else slice_name(s.slice)
    }
    if found.basis != "none":
        columns[f"expected{say.per}"] = lambda s: numbers.NONE if s.expect is None else say.number(s.expect)
    columns["needed"] = lambda s: words.size(s.needed)
    if any(s.planned != s.needed for s in slices):
        columns["planned (shared)"] = lambda s: words.size(s.planned)
    columns["in hand"] = lambda s: words.size_at_most(s.in_hand)
    columns["to collect"] = lambda s: words.size(s.to_collect)
    if any(s.allowed is not None for s in slices):
        columns[say.count_header] = lambda s: say.count(s.allowed, s.planned or 1)
    if found.power is not None:
        columns["chance"] = lambda s: words.chance(s.power)
    if found.power is not None and any(s.in_hand for s in slices):
        columns["given the results"] = _given_results
    length = 1 if alike else len(slices)
    return Table(list(columns), length, lambda n: [cell(slices[n]) for cell in columns.values()], words=1)


def _given_results(found: SlicePlan) -> str:
    if found.to_collect == 0:
        return "passes" if found.power_given_results else "does not pass"
    return words.chance(found.power_given_results)
