"""Reads the files again for the columns that are searched, and keeps a sample of the rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from acceptance.counting.survey.outcomes import IS_EXPOSURE, Outcomes
from acceptance.spec.expressions.tree import Column
from acceptance.stats.bounds import Floats
from acceptance.tables import sql
from acceptance.tables.compiler import Compiler
from acceptance.tables.scan import Scan
from acceptance.tables.scan_plan import Role
from acceptance.tables.thinning import can_be_thinned, thinned

_SIZE = 200_000  # rows, or up to twice as many
_FEW_FAILURES = 20  # in the sample. So few do not show the range in which the failures lie
_LEAST_COUNTER = 50  # rows. Fewer whole numbers may follow each other by chance


class Sample:
    """Rows that are drawn by their place in the file, so that they are the same in every run.

    `columns` says of each column whether it is read as numbers. The column at position 0 has its number in
    `x0`, and any other cell in `w0`.
    """

    def __init__(
        self, scans: Sequence[Scan], columns: Mapping[Column, bool], outcomes: Sequence[Outcomes]
    ) -> None:
        self.scans, self.columns, self.outcomes = scans, columns, outcomes
        self.engine, self._size = scans[0].engine, scans[0].size
        self.needed = sql.any_of(*(each.needed for each in outcomes))
        self._cells = [f"{cell}{n}" for n in range(len(columns)) for cell in "xw"]
        mentioned = set(re.findall(r"\w+", repr(outcomes)))
        self.keys = [name for name in (*self.atoms("key"), IS_EXPOSURE) if name in mentioned]
        self.amounts = [name for name in self.atoms("amount") if name in mentioned]
        self._kept = [*self.keys, *self.amounts, *self._cells, "n"]
        self._failing: dict[str, str] = {}  # by the test for failing rows, a table of them all
        self.every_row = _stacked([self._read(scan) for scan in scans])
        self._rows = self.engine.store(
            sql.select(self._kept, _stacked([self._drawn(scan) for scan in scans]))
        )

    def atoms(self, *roles: Role) -> list[str]:
        return [name for scan in self.scans for name in scan.names(*roles)]

    def _read(self, scan: Scan) -> str:
        is_exposure = scan.source is not self.scans[0].source
        listed = [*self._cells, "piece", "line", f"{is_exposure} AS {IS_EXPOSURE}", "1 AS n"]
        mended = {Column(mend.column) for mend in scan.mends}
        rows = scan.each_row(partial(self._selected, mended=mended))
        return scan.with_ids(rows, ", ".join(listed), "detail")

    def _drawn(self, scan: Scan) -> str:
        one_in = scan.size // _SIZE
        if one_in <= 1:
            return self._read(scan)
        if not all(map(can_be_thinned, scan.parts)):
            return sql.select(["*"], f"({self._read(scan)})", where=f"hash(piece, line) % {one_in} = 0")
        drawn = f"SELECT range FROM range(1, {scan.size + 1}) WHERE hash(0, range) % {one_in} = 0 ORDER BY 1"
        (lines,) = self.engine.arrays(drawn)
        return self._read(replace(scan, parts=[thinned(scan, part, lines) for part in scan.parts]))

    def _selected(self, compiler: Compiler, mended: set[Column]) -> list[str]:
        cells = [f"{compiler.stored(compiler.part.layout.line)} AS line"]
        for n, (column, as_number) in enumerate(self.columns.items()):
            number, word = _number_and_word(compiler, column, as_number, is_mended=column in mended)
            cells += [f"CAST({number} AS DOUBLE) AS x{n}", f"CAST({word} AS VARCHAR) AS w{n}"]
        return cells

    def numbers(self, position: int, test: str) -> Floats:
        """A column's numbers in the drawn rows that meet a test."""
        where = sql.all_of(test, f"x{position} IS NOT NULL")
        return self.engine.arrays(sql.select([f"x{position}"], self._rows, where=where))[0]

    def spellings(self, position: int, most: int) -> list[str]:
        """A column's cells that are no numbers, the most frequent first."""
        word = f"w{position}"
        distinct = sql.select([], self._rows, where=sql.all_of(self.needed, f"{word} IS NOT NULL"), by=[word])
        return [cell for (cell,) in self.engine.rows(f"{distinct} ORDER BY COUNT(*) DESC, 1 LIMIT {most}")]

    def is_counter(self, position: int) -> bool:
        """Whether a column just numbers the rows: whole numbers, none twice, in a range that they fill."""
        numbers = np.sort(self.numbers(position, "TRUE"))
        if len(numbers) <= _LEAST_COUNTER or not numbers[-1] < numbers[0] + self._size:
            return False
        return bool((numbers == np.floor(numbers)).all() and np.diff(numbers).all())

    def separates(self, position: int, outcomes: Outcomes, slack: float) -> bool:
        """Whether the failures' numbers and the successes' lie apart, but for `slack` units.

        The files are read again only if the sample leaves that likely, or has too few failures to tell.
        """
        number, rows, is_whole = f"x{position}", self._rows, self._size // _SIZE <= 1
        if not is_whole and self._failures(outcomes, rows) < _FEW_FAILURES:
            rows = self._with_every_failure(outcomes)
        if self._overlap(number, outcomes, rows) > min(slack, self._failures(outcomes, rows) / 4):
            return False
        return is_whole or self._overlap(number, outcomes, self.every_row) <= slack

    def _failures(self, outcomes: Outcomes, rows: str) -> float:
        return float(self.engine.rows(sql.select([sql.total(outcomes.failures)], rows))[0][0] or 0)

    def _with_every_failure(self, outcomes: Outcomes) -> str:
        fails = sql.is_true(f"{outcomes.failures} > 0")
        if fails not in self._failing:
            self._failing[fails] = self.engine.store(sql.select(self._kept, self.every_row, where=fails))
        others = sql.select(self._kept, self._rows, where=f"NOT {fails}")
        return sql.union([others, sql.select(self._kept, self._failing[fails])])

    def _overlap(self, number: str, outcomes: Outcomes, rows: str) -> float:
        """The successes within the failures' range of numbers, or the reverse if that is fewer."""
        failures, successes = outcomes.failures, f"{outcomes.units} - {outcomes.failures}"
        failed, succeeded = (f"CASE WHEN {units} > 0 THEN {number} END" for units in (failures, successes))
        ends = [f"MIN({failed})", f"MAX({failed})", f"MIN({succeeded})", f"MAX({succeeded})"]
        (limits,) = self.engine.rows(sql.select(ends, rows))
        if None in limits:
            return np.inf
        least_failed, most_failed, least_succeeded, most_succeeded = map(sql.number, limits)
        within = [
            sql.total(sql.when(f"{number} BETWEEN {least_failed} AND {most_failed}", successes)),
            sql.total(sql.when(f"{number} BETWEEN {least_succeeded} AND {most_succeeded}", failures)),
        ]
        return float(min(self.engine.rows(sql.select(within, rows))[0]))


def _stacked(queries: Sequence[str]) -> str:
    return f"({' UNION ALL BY NAME '.join(queries)})"


def _number_and_word(
    compiler: Compiler, column: Column, as_number: bool, *, is_mended: bool
) -> tuple[str, str]:
    """Writing a number as text is slow, and is spared where the column's type allows no word."""
    if not as_number:
        return "NULL", compiler.value(column, "raw").sql
    number, field = compiler.value(column, "number").sql, compiler.fields.get(column.key)
    if field and field.type in ("integer", "double", "single") and not is_mended:
        return number, "NULL"
    return number, f"CASE WHEN {number} IS NULL THEN {compiler.value(column, 'raw').sql} END"
