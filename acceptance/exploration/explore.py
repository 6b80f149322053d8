"""From a requirement file and its data to the weak spots."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import Any

from acceptance.checking.doubt_results import doubt_results, open_doubt_notes
from acceptance.checking.planned_counts import planned_counts
from acceptance.checking.requirement_results import doubts_of, limit_of
from acceptance.counting.counter import RequirementCounter
from acceptance.counting.evidence import read_evidence
from acceptance.counting.survey.columns import glimpses
from acceptance.counting.survey.survey import EVERYWHERE, Survey
from acceptance.counting.survey.surveyor import Surveyor
from acceptance.drafting.vocabulary import slug
from acceptance.errors import InputError
from acceptance.exploration.columns import ColumnChoice, Searched, Wishes
from acceptance.exploration.groups import RequirementGroup, grouped_alike, why_not
from acceptance.exploration.ranges import Ranges
from acceptance.exploration.result import Exploration, Search, Skipped, UnsearchedColumn, WeakSpot
from acceptance.exploration.weak_spots import Lead, Searcher
from acceptance.kinds.columns import as_rows
from acceptance.kinds.rule import Rule
from acceptance.results.records import DoubtResult
from acceptance.results.slices import Measured
from acceptance.spec.expressions.tree import Column
from acceptance.spec.loaded import Spec
from acceptance.spec.nouns import Nouns
from acceptance.stats.tallies import Totals
from acceptance.tables.engines.protocol import Unreadable
from acceptance.tables.run import Run
from acceptance.tables.session import Session
from acceptance.words import fold, shorten, suggestion


def explore(
    spec: Spec, run: Run, *, only: Sequence[str] = (), columns: Sequence[str] = (), ignore: Sequence[str] = ()
) -> Exploration:
    requirements = spec.chosen(only)
    reasons = {requirement.id: why_not(requirement) for requirement in requirements}
    groups = grouped_alike([each for each in requirements if not reasons[each.id]], spec.requirements)
    wishes = Wishes(list(map(Column, columns)), list(map(Column, ignore)))
    searched = [group.requirement for group in groups]
    run = replace(run, hashes=False)
    with planned_counts(spec, searched, run) as (session, plans), _explaining_unreadable_cells(session):
        glimpse_once = cache(glimpses)
        choices = [ColumnChoice(session, plan, wishes, glimpse_once) for plan in plans]
        known = [name for choice in choices for name in choice.names]
        if choices:
            _refuse_unknown([*columns, *ignore], known)
        counters = read_evidence(session, plans).counters
        names = _Names(map(fold, known))
        doubts: dict[str, list[DoubtResult]] = {}
        for group, counter in zip(groups, counters, strict=True):
            # Counting refuses what `check` would, such as events without exposure.
            tally = group.rule.count(counter)
            raised = doubts_of(group.rule, counter, tally)
            doubts |= {each.id: doubt_results(each, raised) for each in group.requirements}
        searches = [
            _search(group, choice, *surveyed, len(groups), names)
            for group, choice, surveyed in zip(groups, choices, _surveys(choices, counters), strict=True)
        ]
    skipped = [Skipped(requirement=name, reason=reason) for name, reason in reasons.items() if reason]
    return Exploration(
        title=spec.file.title, searches=searches, skipped=skipped, warnings=open_doubt_notes(doubts)
    )


@contextmanager
def _explaining_unreadable_cells(session: Session) -> Iterator[None]:
    """The scan passes over the columns that only the search reads. The careful reader names their faults."""
    try:
        yield
    except Unreadable:
        for plan in session.plans.values():
            plan.source.pieces(plan.wanted(), careful=True)
        raise


class _Names:
    """Names for conditions. A spot that two searches find has one name."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._given: dict[str, str] = {}

    def of(self, condition: str, columns: Sequence[str]) -> str:
        name = slug(" ".join(["weak", *columns]), [*self._taken, *self._given.values()])
        return self._given.setdefault(condition, name)


def _refuse_unknown(names: Sequence[str], known: Sequence[str]) -> None:
    for name in names:
        if fold(name) not in map(fold, known):
            raise InputError(
                f"there is no column '{shorten(name)}' to search or to ignore. {suggestion(name, known)}"
            )


def _surveys(
    choices: Sequence[ColumnChoice], counters: Sequence[RequirementCounter]
) -> Iterator[tuple[Survey, list[Searched]]]:
    """Requirements on the same data sets share a surveyor, and with it each pass over the rows."""
    surveyors: dict[int, Surveyor] = {}
    for plans in dict.fromkeys(tuple(choice.plans) for choice in choices):
        sharing = [n for n, choice in enumerate(choices) if tuple(choice.plans) == plans]
        scans = [counters[sharing[0]].scans[plan.name] for plan in plans]
        surveyor = Surveyor(scans, {n: choices[n].request(counters[n]) for n in sharing})
        surveyors |= dict.fromkeys(sharing, surveyor)
    for n, choice in enumerate(choices):
        searched = choice.searched(partial(surveyors[n].levels, n))
        yield surveyors[n].survey(n, [each.feature for each in searched]), searched


def _search(
    group: RequirementGroup,
    choice: ColumnChoice,
    survey: Survey,
    searched: list[Searched],
    searches: int,
    names: _Names,
) -> Search:
    ranges = [Ranges(each) for each in searched]
    searcher = Searcher(group, survey, ranges, searches)
    leads, complete = searcher.findings()
    spots = [lead.spot for lead in leads]
    elsewhere = Measured(**_figures(group.rule, survey.tally([EVERYWHERE], spots))) if spots else None
    weak_spots = [_weak_spot(lead, survey, ranges, names) for lead in leads]
    requirement, nouns = group.requirement, Nouns.of(group.requirement)
    return Search(
        requirements=[each.id for each in group.requirements],
        criterion=requirement.criterion.text,
        limit=limit_of(group.rule),
        limits_ignored=[each.id for each in group.requirements if each.stated.limits],
        data=[plan.name for plan in choice.plans],
        counted=group.rule.counted_as(requirement),
        trial_noun=nouns.trial,
        cluster_noun=nouns.cluster,
        confidence=requirement.confidence,
        columns=[each.feature.column.name for each in searched],
        left_out=[
            UnsearchedColumn(column=c.name, reason=choice.left_out[c])
            for c in choice.offered
            if c in choice.left_out
        ],
        slices=searcher.slices,
        overall=Measured(**_figures(group.rule, searcher.overall)),
        elsewhere=elsewhere,
        findings=[spot for spot in weak_spots if not spot.sliced_by],
        already_sliced=[spot for spot in weak_spots if spot.sliced_by],
        complete=complete,
    )


def _figures(rule: Rule, tally: Totals) -> dict[str, Any]:
    """The fields of `Measured`, for a tally of one slice."""
    return as_rows(rule.measured(tally, rule.judge(tally)))[0]


def _weak_spot(lead: Lead, survey: Survey, ranges: Sequence[Ranges], names: _Names) -> WeakSpot:
    columns = [ranges[n].searched.feature.column.name for n, _, _ in lead.spot]
    condition = " and ".join(ranges[n].expression((first, last)) for n, first, last in lead.spot)
    name = names.of(condition, columns)
    figures = _figures(lead.rule, survey.tally([lead.spot]))
    return WeakSpot(name=name, condition=condition, columns=columns, sliced_by=lead.sliced_by, **figures)
