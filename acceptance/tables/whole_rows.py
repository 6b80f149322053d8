"""Rows in all of their columns, for a closer look: a fingerprint of each, or the cells of the first."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from acceptance.errors import InputError
from acceptance.spec.expressions.tree import Column
from acceptance.tables import cells, sql
from acceptance.tables.compiler import Compiler
from acceptance.tables.parts import Field, Part
from acceptance.tables.row_queries import RowQueries
from acceptance.tables.scan import SMALL, Scan, parts_of
from acceptance.tables.scan_plan import FILE

# The same for the same rows, in whatever order they come.
CONTENT = ("COUNT(*)", "SUM(CAST(whole AS DECIMAL(38, 0)))")
_FEW_FILES = 50  # whose headers are read again in no time


class WholeRows(NamedTuple):
    files: RowQueries  # which numbers the pieces and the lines
    table: str  # the keys of each row, with its `piece`, its `line` and its fingerprint `whole`


class FirstRows(NamedTuple):
    values: NDArray[np.float64]
    cells: dict[str, Sequence[str | None]]  # as they are written, by the key of their column, and `_file`


def first_rows(scan: Scan, test: str, value: str, most: int) -> FirstRows:
    """The first rows that meet a test, each with a value and its cells.

    Where more columns would take a copy of a large table, the cells are only those that the scan read.
    """
    is_in_place = not (scan.careful or scan.source.frame is not None or scan.source.joins)
    if scan.size <= SMALL or (is_in_place and len(scan.pieces) <= _FEW_FILES):
        with suppress(InputError, UnicodeError):  # a column that nothing else needs cannot be read
            return _first_rows(with_every_column(scan), test, value, most)
    return _first_rows(scan, test, value, most)


def _first_rows(scan: Scan, test: str, value: str, most: int) -> FirstRows:
    shared = _shared_columns([scan])

    def written(compiler: Compiler) -> list[str]:
        return [f"trim({cells.raw(compiler.field(column))})" for column in shared]

    parts = [_first_files(scan, part, most) for part in scan.parts]
    located = replace(scan, parts=parts).locate(test, most, [value], written)
    rows = [(*row.values, row.piece.name) for row in located]
    keys = [*(column.key for column in shared), FILE.key]
    values, *columns = zip(*rows, strict=True) if rows else [()] * (1 + len(keys))
    return FirstRows(np.array(values), dict(zip(keys, columns, strict=True)))


def _first_files(scan: Scan, part: Part, rows: int) -> Part:
    """Parquet files are read side by side, so all of a large table's would have to be sorted."""
    if scan.size <= SMALL or part.layout.table:
        return part
    return replace(part, pieces=part.pieces[: math.ceil(rows * len(scan.pieces) / scan.size)])


def with_every_column(scan: Scan) -> Scan:
    return replace(scan, parts=parts_of(scan.source, replace(scan.wanted, whole_rows=True), scan.careful))


def _shared_columns(scans: Collection[Scan]) -> list[Column]:
    """Without the column that a reader may add to number the rows."""
    layouts = [part.layout for scan in scans for part in scan.parts]
    keys = ({key for key, field in layout.fields if field.sql != layout.line} for layout in layouts)
    return [Column(key) for key in sorted(set.intersection(*keys))]


def whole_rows(*scans: Scan) -> list[WholeRows]:
    """Read the files again. The fingerprints cover the columns that all files of all the scans have."""
    try:
        return _fingerprinted(list(map(with_every_column, scans)))
    except (InputError, UnicodeError):  # a column that nothing else needs cannot be read
        return _fingerprinted(scans)


def _fingerprinted(scans: Collection[Scan]) -> list[WholeRows]:
    shared = _shared_columns(scans)
    is_one_file = sum(len(scan.pieces) for scan in scans) == 1
    is_written_alike = sum(len(scan.parts) for scan in scans) == 1 and (
        is_one_file or all(scan.size > SMALL for scan in scans)
    )

    def columns(compiler: Compiler) -> list[str]:
        fields = map(compiler.field, shared)
        values = (field.sql if is_written_alike else _in_any_format(compiler, field) for field in fields)
        return [f"{sql.fingerprint(values)} AS whole"]

    def stored(scan: Scan) -> str:
        kept = [*scan.names("key"), "piece", "line", "whole", "1 AS n"]
        with scan.each_line(columns) as read:
            return scan.engine.store(sql.select(kept, read))

    return [WholeRows(scan, stored(scan)) for scan in scans]


def _in_any_format(compiler: Compiler, field: Field) -> str:
    """The same text for a cell, whether it is stored as a number, a truth value, a time or text."""
    as_written = Field(compiler.named(cells.raw(field)), decimal=field.decimal)
    number = compiler.named(cells.as_count(as_written))
    rounded = f"CASE WHEN abs({number}) < 9e15 THEN CAST(round({number}, 10) + 0e0 AS VARCHAR) END"
    text = f"regexp_replace({cells.as_text(as_written)}, '[t ]|00:00:00$', '', 'g')"
    return f"COALESCE({rounded}, {text}, '')"
