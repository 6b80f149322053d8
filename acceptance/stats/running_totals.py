"""Tells a running total, such as an odometer's readings, from amounts that each belong to one row.

A running total keeps rising, through the table or within each vehicle or drive. So does a column that the
table was sorted by, but sorting puts the table's dates or serial numbers out of order.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from acceptance.stats.bisection import Index
from acceptance.stats.bounds import Floats, Mask

EXAMINED = 5_000  # rows. A running total is one from its first rows on
_NEARLY_ALL = 0.9  # of the steps. The others may be restarts or slips
ODDS = 700  # against so many rises by chance. Six rows that rise have 720 to 1
_ODDS_IN_GROUPS = 100_000  # higher, since every column is tried
_FEWEST = 6  # different readings. Fewer may be the planned lengths of a test
_LONGEST_SWEEP = 1_000  # even steps. More are those of a clock, or of a drive at a steady speed
_TELLING = 3  # steps of a date or a serial number
_DATE = re.compile(r"(19|20)\d\d[-/](\d\d([-/]\d\d.*)?|W\d\d|Q\d)", re.IGNORECASE)
_SERIAL = re.compile(r"\D*(\d{1,15})\D*")
_OWNER = re.compile(  # the name of a column whose values each have a mileage of their own
    r"(vehicle|vin|car|truck|robot|manufacturer|company|operator|fleet|(ops )?depot|site|city|region|country)"
    r"([ _]?(id|no|number|name))?",
    re.IGNORECASE,
)
Cells = Sequence[str | None]


class RunningTotal(NamedTuple):
    within: str | None  # the column whose groups each have their own
    by: str | None  # the column of dates along which it rises; None for the order of the rows
    is_rising: bool  # false where the newest row comes first
    travelled: float  # the sum of the steps from each reading to the next


@dataclass(frozen=True)
class _Steps:
    """Rows in some order, and whether each step from one to the next is looked at."""

    rows: Index
    counts: Mask

    @classmethod
    def within(cls, groups: Index, rows: Index) -> "_Steps":
        rows = rows[np.argsort(groups[rows], kind="stable")]
        return cls(rows, np.diff(groups[rows]) == 0)

    def of(self, values: Floats | Index) -> Floats:
        """The change at each step, or NaN where it is not looked at."""
        return np.where(self.counts, np.diff(values[self.rows]), np.nan)

    def where(self, counts: Mask) -> "_Steps":
        return _Steps(self.rows, self.counts & counts)


def running_total(amounts: Floats, columns: Mapping[str, Cells], table_rows: int) -> RunningTotal | None:
    """`amounts` and `columns` hold a table's first rows, in their order."""
    if np.unique(amounts).size < _FEWEST:
        return None
    dates = {name: ranks for name, cells in columns.items() if (ranks := date_ranks(cells)) is not None}
    in_file, rising = np.arange(amounts.size), []
    by_date = {name: np.lexsort([amounts, ranks]) for name, ranks in dates.items()}
    for name, groups in _groupings(columns, amounts):
        odds = _ODDS_IN_GROUPS if name else ODDS
        for date, rows in by_date.items():
            steps = _Steps.within(groups, rows)
            changes = steps.where(steps.of(dates[date]) != 0).of(amounts)
            if _keeps_rising(changes, odds):
                return RunningTotal(name, date, True, _travelled(steps.of(amounts)))
        steps = _Steps.within(groups, in_file)
        for sign in (1, -1):  # the newest row may come first
            if _keeps_rising(changes := sign * steps.of(amounts), odds):
                rising.append(
                    (RunningTotal(name, None, sign > 0, _travelled(changes)), steps.where(changes > 0))
                )
    if not rising or _is_sweep(amounts):
        return None
    return _not_from_sorting(rising, list(dates.values()), columns, table_rows)


def _not_from_sorting(
    rising: list[tuple[RunningTotal, _Steps]],
    dates: list[Index],
    columns: Mapping[str, Cells],
    table_rows: int,
) -> RunningTotal | None:
    """The first of the candidates whose rise is not explained by the table having been sorted by it."""
    numbers = (_serial_numbers(cells, table_rows) for cells in columns.values())
    serials = [each for each in numbers if each is not None]
    for clocks, are_dates in ((dates, True), (serials, False)):
        is_sorted = False
        for total, steps in rising:
            # An export may number its rows from the newest.
            ways = [1 if total.is_rising else -1] if are_dates else [1, -1]
            ticks = [each for clock in clocks if (each := _moves(steps.of(clock))).size >= _TELLING]
            if any(np.mean(way * each > 0) >= _NEARLY_ALL for each in ticks for way in ways):
                return total
            is_sorted |= bool(ticks)
        if is_sorted:
            return None
    owners = [
        np.unique(np.array(cells, dtype=str), return_inverse=True)[1]
        for name, cells in columns.items()
        if _OWNER.fullmatch(name)
    ]
    return next(
        (total for total, steps in rising if not any(_always_moves(steps.of(o)) for o in owners)), None
    )


def _always_moves(changes: Floats) -> bool:
    """No running total passes to another vehicle at nearly every step, as a ranking of vehicles does."""
    return bool(_moves(changes).size >= _NEARLY_ALL * np.isfinite(changes).sum())


def _groupings(columns: Mapping[str, Cells], amounts: Floats) -> Iterator[tuple[str | None, Index]]:
    """The whole table, and then each column's equal cells: wherever they stand, and as blocks of rows.

    A few rows that hold nearly all of the amount are a group by themselves, as one vehicle's readings are.
    """
    size = amounts.size
    yield None, np.zeros(size, dtype=np.intp)
    for name, cells in columns.items():
        numbers = {cell: number for number, cell in enumerate(dict.fromkeys(cells))}
        if 1 < len(numbers) <= size / 2:
            groups = np.array([numbers[cell] for cell in cells])
            yield name, groups
            blocks = np.cumsum(np.diff(groups, prepend=groups[0]) != 0)
            if len(numbers) <= blocks[-1] < size / 2:
                yield name, blocks
            is_in_largest = groups == np.bincount(groups, amounts).argmax()
            if is_in_largest.mean() <= 0.5 and amounts[is_in_largest].sum() >= _NEARLY_ALL * amounts.sum():
                yield name, np.where(is_in_largest, -1, np.arange(size))


def _keeps_rising(changes: Floats, odds: float) -> bool:
    """k rows in a random order rise with a chance of 1 in k!, and a fall could have come at any step."""
    rises, falls = int((changes > 0).sum()), int((changes < 0).sum())
    if not rises or rises < _NEARLY_ALL * (rises + falls):
        return False
    runs = np.bincount(np.cumsum(~(changes >= 0))[changes > 0])
    return sum(math.lgamma(run + 2) for run in runs[runs > 0]) - falls * math.log(rises) >= math.log(odds)


def runs_one_way(values: Floats) -> bool:
    """Whether the values keep rising from row to row, or keep falling, beyond chance."""
    changes = np.diff(values)
    return np.unique(values).size >= _FEWEST and (
        _keeps_rising(changes, ODDS) or _keeps_rising(-changes, ODDS)
    )


def _is_sweep(amounts: Floats) -> bool:
    """Tests of planned lengths, such as 10, 20 and 30 km, go through a table by even steps."""
    changes = _moves(np.diff(amounts))
    is_even = np.isclose(changes, np.median(changes)).mean() >= _NEARLY_ALL
    return changes.size < _LONGEST_SWEEP and bool(is_even)


def _travelled(changes: Floats) -> float:
    return float(changes[changes > 0].sum())


def _moves(changes: Floats) -> Floats:
    return changes[np.abs(changes) > 0]


def date_ranks(cells: Cells) -> Index | None:
    """For a column of dates such as 2026-06, 2026-W23 or 2026-06-01 18:30, which sort as text."""
    if not (cells and all(cell and _DATE.fullmatch(cell) for cell in cells)):
        return None
    ranks = {cell: rank for rank, cell in enumerate(sorted(set(map(str, cells))))}
    return np.array([ranks[str(cell)] for cell in cells])


def _serial_numbers(cells: Cells, table_rows: int) -> Index | None:
    """For a column such as d1, d2, d3 that gives each row a number of its own, and skips few."""
    matches = [_SERIAL.fullmatch(cell or "") for cell in cells]
    numbers = np.array([int(match[1]) for match in matches if match])
    is_serial = np.unique(numbers).size == len(cells) and np.ptp(numbers) <= 1.25 * table_rows
    return numbers if is_serial else None
