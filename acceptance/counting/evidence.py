"""Reads each data set once for all of a run's requirements, and audits what was read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from acceptance.counting.audits.repeats import Repeats
from acceptance.counting.count_plan import CountPlan
from acceptance.counting.counter import RequirementCounter, audited_grid
from acceptance.counting.grid import Grid
from acceptance.counting.scores import Scores
from acceptance.doubts import Doubt
from acceptance.tables.faults import Undecided
from acceptance.tables.scan import Scan, scan
from acceptance.tables.session import Session


@dataclass(frozen=True)
class Evidence:
    scans: Mapping[str, Scan]  # by data set
    counters: Mapping[str, RequirementCounter]  # by the requirement's id
    scores: Callable[[str], Scores]  # of a data set whose `predicted` has a threshold
    notes: Mapping[str, list[str]]  # warnings about a data set's files


def read_evidence(session: Session, plans: Sequence[CountPlan]) -> Evidence:
    scans = {name: scan(plan) for name, plan in session.plans.items()}
    grids = _audited_grids(session, plans, scans)
    scores = cache(lambda name: Scores(scans[name]))
    counters = {
        plan.requirement.id: RequirementCounter(plan, grid, scans, scores, _doubts(plan, scans))
        for plan, grid in zip(plans, grids, strict=True)
    }
    return Evidence(scans, counters, scores, {name: _notes(each) for name, each in scans.items()})


def _audited_grids(session: Session, plans: Sequence[CountPlan], scans: dict[str, Scan]) -> list[Grid]:
    """A data set whose first rows did not settle its notation is scanned again with care, in `scans`."""
    while True:
        repeats = Repeats()
        try:
            return [audited_grid(plan, scans, repeats) for plan in plans]
        except Undecided as error:
            if error.scan.careful:
                raise
            scans[error.scan.name] = scan(session.plan(error.scan.name), careful=True)


def _doubts(plan: CountPlan, scans: Mapping[str, Scan]) -> list[Doubt]:
    names = dict.fromkeys(audit.selection.data_set for audit in plan.audits)
    return [replace(doubt, data_set=name) for name in names for doubt in scans[name].source.doubts]


def _notes(found: Scan) -> list[str]:
    return [note for piece in found.pieces for note in piece.notes]
