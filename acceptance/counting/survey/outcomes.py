"""Which rows count for one requirement and how they came out, as SQL on rows or on groups of them."""

from dataclasses import dataclass

from acceptance.counting import tallies
from acceptance.counting.counter import RequirementCounter
from acceptance.counting.selection import Selection
from acceptance.tables import sql

IS_EXPOSURE = "is_exposure"  # an event log and its exposure are surveyed as one table, with this column


@dataclass(frozen=True)
class Outcomes:
    """The last six are to be summed, and are zero on rows that do not count. For a rate, units are rows."""

    counted: str
    needed: str  # for a tally. Windows form before the requirement's `where`, so they need further rows
    rows: str
    units: str
    failures: str
    others: str  # on boxes, the rows that are no objects
    events: str
    size: str  # the trials, or the exposure in the criterion's unit


def rows_of(selection: Selection, counter: RequirementCounter) -> str:
    """The test for the rows of a selection's data set."""
    if not counter.exposure or counter.exposure.scan is counter.selection.scan:
        return "TRUE"
    return IS_EXPOSURE if selection is counter.exposure else f"NOT {IS_EXPOSURE}"


def outcomes_of(counter: RequirementCounter, is_object: str) -> Outcomes:
    selection, exposure, measure = counter.selection, counter.exposure, counter.selection.measure
    has_events, has_size = (
        sql.all_of(rows_of(each, counter), counter.grid.counted(each), each.measure.involved)
        for each in (selection, exposure or selection)
    )
    counted = sql.any_of(*dict.fromkeys([has_events, has_size]))
    size = measure.trials
    if exposure:
        factor = tallies.exposure_factor(counter.grid, counter.requirement.side)
        size = f"CAST({exposure.measure.trials} AS DOUBLE) * {sql.number(factor)}"
    return Outcomes(
        counted=counted,
        needed=sql.all_of(selection.in_data, measure.involved) if selection.order else counted,
        rows=sql.when(counted, "n"),
        units=sql.when(counted, "n" if exposure else size),
        failures=sql.when(has_events, sql.when(measure.failing, "n") if exposure else measure.failures),
        others=sql.when(sql.all_of(rows_of(selection, counter), counted, f"NOT {is_object}"), "n"),
        events=sql.when(has_events, measure.events),
        size=sql.when(has_size, size),
    )
