"""What a table's columns hold, for drafting a requirement file."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from acceptance.errors import InputError
from acceptance.spec.data_sets import DataSet, NamedDataSet, Read
from acceptance.spec.expressions.tree import Column
from acceptance.spec.slices import plain
from acceptance.tables import sql
from acceptance.tables.compiler import Compiler
from acceptance.tables.engines.duck import DuckDB
from acceptance.tables.engines.protocol import Unreadable
from acceptance.tables.files import find
from acceptance.tables.hashes import Hasher
from acceptance.tables.outline import outline
from acceptance.tables.parts import Wanted, grouped
from acceptance.tables.run import Progress, Run
from acceptance.tables.source import Source
from acceptance.words import fold

MOST_VALUES = 30  # a column with more is no list of values
_MOST_COLUMNS = 200
_SAMPLE = 20_000  # the first rows, which decide a column's kind. Its values and range come from all rows.
Kind = Literal["truth", "whole", "number", "text"]


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    kind: Kind
    repeats: bool  # whether rows share values
    empty: int
    values: tuple[str, ...]  # all of them, or none if there are many
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Profile:
    paths: tuple[str, ...]
    read: Read
    rows: int
    columns: tuple[ColumnProfile, ...]


def profiles(paths: Sequence[str], read: Read, progress: Progress | None = None) -> list[Profile]:
    """Paths whose tables have the same columns make one data set."""
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(DuckDB(Run(progress=progress), Path(folder))) as engine,
    ):
        groups: dict[object, tuple[list[str], Read, list[str]]] = {}
        for path in paths:
            names, own = _shared_columns(path, Wanted((), (), read, Path(folder)), engine)
            groups.setdefault((frozenset(map(fold, names)), own.sheet), (names, own, []))[2].append(path)
        return [
            _profile(members, Wanted(tuple(map(Column, names)), (), own, Path(folder)), engine)
            for names, own, members in groups.values()
        ]


def _shared_columns(path: str, wanted: Wanted, engine: DuckDB) -> tuple[list[str], Read]:
    files, read = find([path], Path()), wanted.read
    outlines = [outline(file, wanted, engine) for file in files]
    named = [[*names, *dict(file.folders)] for file, (names, *_) in zip(files, outlines, strict=True)]
    shared = set.intersection(*(set(map(fold, names)) for names in named))
    if not shared:
        raise InputError(f"{path}: its tables have no column in common. Give each table apart.")
    names = [column.name for column in dict.fromkeys(map(Column, named[0])) if column.key in shared]
    sheets = tuple(outlines[0][1])
    return names[:_MOST_COLUMNS], read.model_copy(update={"sheet": read.sheet or sheets or None})


def _profile(paths: list[str], wanted: Wanted, engine: DuckDB) -> Profile:
    data = DataSet(path=tuple(paths)).model_copy(update={"read": wanted.read})
    with closing(Hasher()) as hasher:
        source = Source(NamedDataSet(paths[0], data), Run(), engine, hasher)
        try:
            rows, columns = _summarised(source, wanted, careful=False)
        except Unreadable:
            rows, columns = _summarised(source, wanted, careful=True)
    return Profile(tuple(paths), wanted.read, rows, columns)


def _cells(source: Source, wanted: Wanted, careful: bool) -> str:
    """Column n as it is written (`raw{n}`), as a number and as a truth value."""
    queries = []
    for part in grouped(source.pieces(wanted, careful=careful)):
        compiler, selected = Compiler(part, source.engine.source(part), source.data), []
        for n, column in enumerate(wanted.required):
            raw, number, truth = (compiler.value(column, way).sql for way in ("raw", "number", "truth"))
            written = f"CASE WHEN NOT {compiler.blank(column)} THEN {raw} END"
            selected += [f"{written} AS raw{n}", f"{number} AS number{n}", f"{truth} AS truth{n}"]
        queries.append(compiler.query(selected))
    return f"({' UNION ALL '.join(queries)})"


def _summarised(source: Source, wanted: Wanted, *, careful: bool) -> tuple[int, tuple[ColumnProfile, ...]]:
    engine, cells = source.engine, _cells(source, wanted, careful)
    sample = engine.store(f"SELECT * FROM {cells} LIMIT {_SAMPLE}")
    looks = [_look(source, sample, n) for n in range(len(wanted.required))]
    summaries = ["COUNT(*)"]
    for n, (kind, distinct, _) in enumerate(looks):
        number = (
            f"CASE WHEN isfinite(number{n}) THEN number{n} END" if kind in ("whole", "number") else "NULL"
        )
        values = f"approx_top_k(raw{n}, {4 * MOST_VALUES})" if distinct <= 4 * MOST_VALUES else "NULL"
        summaries.append(f"(COUNT(raw{n}), {values}, MIN({number}), MAX({number}))")
    named = (f"{summary} AS s{n}" for n, summary in enumerate(summaries))
    ((rows, *found),) = engine.rows(f"SELECT * FROM {engine.store(sql.select(named, cells), source.name)}")
    return rows, tuple(
        ColumnProfile(column.name, kind, repeats, rows - filled, _distinct(values or []), low, high)
        for column, (kind, _, repeats), (filled, values, low, high) in zip(
            wanted.required, looks, found, strict=True
        )
    )


def _look(source: Source, sample: str, n: int) -> tuple[Kind, int, bool]:
    """A few cells such as `n/a` do not make a column of numbers one of text."""
    tests = (
        "TRUE",
        f"truth{n} IS NOT NULL",
        f"number{n} IS NOT NULL OR regexp_full_match(raw{n}, '[0-9]+[.,][0-9]+')",
        f"number{n} <> round(number{n})",
    )
    counts = [*(f"COUNT(*) FILTER ({test})" for test in tests), f"COUNT(DISTINCT raw{n})"]
    query = sql.select(counts, sample, where=f"raw{n} IS NOT NULL")
    ((filled, truths, numbers, fractions, distinct),) = source.engine.rows(query)
    numeric: Kind = "number" if fractions else "whole"
    kind: Kind = "truth" if truths == filled > 0 else numeric if numbers > 0.8 * filled else "text"
    return kind, distinct, distinct < filled


def _distinct(commonest: list[str]) -> tuple[str, ...]:
    """Each value in its most frequent spelling."""
    spellings = {fold(plain(value)): plain(value) for value in reversed(commonest)}
    return tuple(spellings[key] for key in sorted(spellings)) if len(spellings) <= MOST_VALUES else ()
