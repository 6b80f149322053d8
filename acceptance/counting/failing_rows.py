"""Finds failing rows in the files. The search stops as soon as each requirement has what it wants."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from acceptance.counting.grid import Grid
from acceptance.counting.selection import Selection
from acceptance.results.records import FailingRow
from acceptance.spec.expressions.tree import Column, columns
from acceptance.tables import sql
from acceptance.tables.engines.protocol import Row
from acceptance.tables.faults import raw_cells
from acceptance.tables.scan import Scan

FIRST, FIRST_NEW = 5, 25  # to list; the second is for those that newly fail against a baseline
_ROUND = 500  # rows to look at, before a search goes on for the requirements with rarer failures alone


@dataclass(frozen=True)
class Failing:
    """A requirement's failing rows."""

    grid: Grid
    selection: Selection
    test: str
    count: int
    joins: bool = False  # whether the test looks each row up in a baseline

    @property
    def id(self) -> str:
        return self.grid.requirement.id

    @property
    def most(self) -> int:
        return min(self.count, FIRST_NEW if self.joins else FIRST)

    def within(self, rows: str) -> "Failing":
        """The failing rows that meet a further test, or all of them if none does."""
        test = sql.all_of(self.test, rows)
        count = self.selection.scan.count_where(test)
        return replace(self, test=test, count=count) if count else self

    @property
    def shown(self) -> list[Column]:
        selection, data = self.selection, self.selection.scan.data
        leading = ["image", "class"] if data.boxes else []
        if selection.order and data.order and not data.boxes:
            leading = [data.order]
        read = columns(*selection.measure.outcomes, *selection.measure.others)
        cluster = () if data.each_row_is_a_cluster else selection.cluster.columns
        return columns(
            *selection.key.columns, *cluster, *map(Column, (*(data.group_by or ()), *leading)), *read
        )


def first_failing_rows(wanted: Sequence[Failing]) -> dict[str, list[FailingRow]]:
    by_requirement: dict[str, list[FailingRow]] = {each.id: [] for each in wanted}
    for scan, group in _groups(wanted):
        while group:
            rows: dict[str, list[FailingRow]] = {each.id: [] for each in group}
            for identifier, row in _rows(scan, group, _rows_to_look_at(group)):
                rows[identifier].append(row)
            by_requirement |= rows
            short = [each for each in group if len(rows[each.id]) < each.most]
            group = short if len(short) < len(group) else []
    return by_requirement


def _rows_to_look_at(group: list[Failing]) -> int:
    """Three times as many failing rows as would serve every requirement, if failures were evenly spread."""
    if len(group) == 1:
        return group[0].most
    share = min(3 * max(each.most / each.count for each in group), 1)
    return min(math.ceil(share * sum(each.count for each in group)), _ROUND)


def all_failing_rows(wanted: Sequence[Failing]) -> Iterator[tuple[str, FailingRow]]:
    for scan, group in _groups(wanted):
        yield from _rows(scan, group, None)


def _groups(wanted: Sequence[Failing]) -> list[tuple[Scan, list[Failing]]]:
    """The requirements of one scan share a search, unless they need a join."""
    groups: dict[tuple[Scan, str], list[Failing]] = {}
    for each in wanted:
        if each.count:
            groups.setdefault((each.selection.scan, each.id if each.joins else ""), []).append(each)
    return [(scan, group) for (scan, _), group in groups.items()]


def _rows(scan: Scan, group: list[Failing], limit: int | None) -> Iterator[tuple[str, FailingRow]]:
    cells = columns(*(column for each in group for column in each.shown))
    shown = {each.id: [(column.name, cells.index(column)) for column in each.shown] for each in group}
    keys = list(
        dict.fromkeys(each.selection.conditions[name].key for each in group for name in each.grid.sliced_by)
    )
    tests = list(dict.fromkeys(each.test for each in group))  # requirements often share one
    places = {test: n for n, test in enumerate(tests)}
    seen = Counter[str]()
    values = [*(tests if len(tests) > 1 else ["TRUE"]), *keys]
    names: dict[str, str] = {}

    @cache
    def slice_of(position: int, key_cells: Row) -> dict[str, str]:
        each, by_key = group[position], dict(zip(keys, key_cells, strict=True))
        axes = ((each.grid.axes[name], each.selection.conditions[name]) for name in each.grid.sliced_by)
        return {axis.name: axis.label(key, by_key[key.key]) for axis, key in axes}

    first_cell = len(values)
    for row in scan.locate(
        sql.any_of(*tests), limit, values, lambda c: raw_cells(c, cells), joins=group[0].joins
    ):
        if row.piece.name not in names:
            names[row.piece.name] = scan.source.shown(row.piece)
        for position, each in enumerate(group):
            if row.values[places[each.test]] and (limit is None or seen[each.id] < each.most):
                seen[each.id] += 1
                failing = FailingRow(
                    file=names[row.piece.name],
                    line=row.line,
                    slice=slice_of(position, row.values[len(tests) : first_cell]),
                    cells={name: row.values[first_cell + n] or "" for name, n in shown[each.id]},
                )
                yield each.id, failing
