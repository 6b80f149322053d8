"""The names of all of a table's columns, for `init` and `explore`."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from acceptance.tables.engines.duck import DuckDB
from acceptance.tables.files import File
from acceptance.tables.parts import Wanted, heading
from acceptance.tables.readers import delimited, headers, json_lines, nested, typed, workbooks
from acceptance.words import fold

_JSON_ROWS = 20_000  # in which to look for fields


class Outline(NamedTuple):
    names: list[str]  # those that occur once. A nested field's is its path
    sheets: Sequence[str] = ()  # that have them, in a workbook of several
    lists: Sequence[str] = ()  # the fields that hold lists of objects
    other_sheets: Sequence[str] = ()  # that hold other tables


def outline(file: File, wanted: Wanted, engine: DuckDB) -> Outline:
    if file.format == "parquet":
        columns = _of_parquet(file, wanted, engine)
    elif file.format == "json":
        columns = _of_json(file, wanted)
    elif file.format == "workbook":
        columns = _of_workbook(file, wanted)
    else:
        columns = Outline(distinct_names(delimited.head(file, wanted).header))
    if not columns.names:
        raise headers.no_header(str(file.path), wanted)
    return columns


def distinct_names(header: Sequence[str]) -> list[str]:
    counts = Counter(map(heading, header))
    return [" ".join(name.split()) for name in header if name.strip() and counts[heading(name)] == 1]


def _of_parquet(file: File, wanted: Wanted, engine: DuckDB) -> Outline:
    (schema,) = engine.parquet_schemas([str(file.path)])
    table = typed.Typed("parquet", [str(file.path)], schema, engine)
    columns, _ = typed.columns_of(table, wanted.read.explode, str(file.path))
    named = [(name, columns[path][1]) for name, path in nested.by_name(columns)]
    return Outline(
        distinct_names([name for name, stored in named if stored.kind not in ("STRUCT", "MAP")]),
        lists=[
            name for name, stored in named if stored.kind == "LIST" and stored.children[0].kind == "STRUCT"
        ],
    )


def _of_json(file: File, wanted: Wanted) -> Outline:
    rows = [row for _, row in islice(json_lines.records(file, wanted.read)(), _JSON_ROWS)]
    paths = {path: None for row in rows for path, _ in nested.fields_in(row)}
    parents = {path[:-1] for path in paths}
    leaves = [name for name, path in nested.by_name(paths) if path not in parents]
    return Outline(distinct_names(leaves), lists=list(nested.lists_of_objects(rows)))


def _of_workbook(file: File, wanted: Wanted) -> Outline:
    """The header of the longest sheet that has the columns. Every sheet that shares it holds results too."""
    sheets = workbooks.sheets_of(file, wanted.scratch)
    chosen = [title for title in sheets if fold(title) in map(fold, wanted.read.sheet or ())] or list(sheets)
    tops = {title: workbooks.header_of(sheets[title], wanted)[1] for title in chosen}
    header = tops[max(tops, key=lambda t: (wanted.holds(tops[t]), len(sheets[t]) if tops[t] else 0))]
    names = set(map(heading, header)) - {""}
    alike = [title for title in tops if names <= set(map(heading, tops[title]))]
    others = [t for t in tops if t not in alike and len(distinct_names(tops[t])) > 1 and len(sheets[t]) > 1]
    return Outline(distinct_names(header), alike if len(sheets) > 1 else [], other_sheets=others)
