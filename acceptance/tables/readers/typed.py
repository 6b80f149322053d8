"""Tables whose columns have types of their own: Parquet files, and DataFrames once the engine has them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from acceptance.errors import InputError
from acceptance.tables import sql
from acceptance.tables.engines.protocol import ELEMENT, LINE, Engine
from acceptance.tables.engines.schemas import Schema, Stored
from acceptance.tables.files import File
from acceptance.tables.parts import Field, Layout, Piece, Type, Wanted, heading
from acceptance.tables.readers import nested

_TYPES: tuple[tuple[str, Type], ...] = (
    ("VARCHAR|STRING", "text"),
    ("U?(TINY|SMALL|BIG)INT|U?INT(EGER)?", "integer"),
    ("DOUBLE|HALF", "double"),
    ("FLOAT", "single"),
    ("BOOLEAN", "truth"),
    (r"TIMESTAMP[\w ]*", "timestamp"),
    ("DURATION|INTERVAL", "duration"),
    ("LIST", "list"),
)
Columns = dict[nested.Path, tuple[str, Stored]]  # each with the SQL that reads it


def parquet(files: Sequence[tuple[File, Wanted]], engine: Engine) -> list[Piece]:
    names = [str(file.path) for file, _ in files]
    return [
        Piece(name, name, layout_of("parquet", name, schema, wanted))
        for name, (_, wanted), schema in zip(names, files, engine.parquet_schemas(names), strict=True)
    ]


def layout_of(kind: Literal["parquet", "frame"], name: str, schema: Schema, wanted: Wanted) -> Layout:
    """Every row counts. One that holds only nulls is a row whose outcome is unknown."""
    columns, explode = columns_of(schema, wanted.read.explode, name)
    fields = tuple(
        (key, replace(_field(*columns[path], wanted), is_coded=kind == "parquet"))
        for key, path in wanted_paths(schema, wanted, name).items()
    )
    line = sql.name(LINE) if explode else "file_row_number + 1" if kind == "parquet" else Layout.line
    header = tuple(column.name for column in schema)
    return Layout(kind, header, fields, checked=True, line=line, explode=explode)


def wanted_paths(schema: Schema, wanted: Wanted, name: str) -> dict[str, nested.Path]:
    columns, _ = columns_of(schema, wanted.read.explode, name)
    # The columns are listed apart, since two of them may have one name.
    named = nested.by_name([*((c.name,) for c in schema), *(path for path in columns if path[1:])])
    try:
        positions = wanted.positions((dotted for dotted, _ in named), name)
    except InputError as error:
        lists = (dotted for dotted, path in named if columns[path][1].kind == "LIST")
        needed = (d for d in lists if any(c.key.startswith(heading(d) + ".") for c in wanted.required))
        raise InputError(f"{error}{next(map(nested.explode_hint, needed), '')}") from None
    return {key: named[n][1] for key, n in positions.items()}


def columns_of(schema: Schema, explode: str | None, name: str) -> tuple[Columns, str | None]:
    """Every column and nested field, and the SQL of the list whose elements stand in its place."""
    columns = dict(each for c in schema for each in _with_fields((c.name,), sql.name(c.name), c))
    if explode is None:
        return columns, None
    path = nested.path_of_list(columns, explode, name, "explode")
    of_list, stored = columns[path]
    if stored.kind != "LIST":
        raise InputError(f"{name}: '{explode}' is not a list, which 'explode' needs.")
    return columns | dict(_with_fields(path, sql.name(ELEMENT), stored.children[0])), of_list


def _with_fields(
    path: nested.Path, value: str, stored: Stored
) -> Iterator[tuple[nested.Path, tuple[str, Stored]]]:
    yield path, (value, stored)
    for child in stored.children if stored.kind == "STRUCT" else ():
        yield from _with_fields((*path, child.name), f"({value}).{sql.name(child.name)}", child)


def _field(value: str, stored: Stored, wanted: Wanted) -> Field:
    kind: Type = next((kind for pattern, kind in _TYPES if re.fullmatch(pattern, stored.kind)), "other")
    if stored.kind == "HALF":
        value = _as_written(value)
    elif kind == "duration":
        value = f"epoch({value})" if stored.kind == "INTERVAL" else f"({value} / {sql.number(stored.ticks)})"
    field = replace(wanted.field(value, decimal="."), type=kind, zone=stored.zone)
    return field if kind == "text" else replace(field, decimal=".")


def _as_written(half: str) -> str:
    """A float16 as the shortest decimal that gives it: 0.3, as a CSV file would say, and not 0.30005."""
    exact = f"CAST({half} AS DOUBLE)"
    half_step = f"pow(2, floor(log2(greatest(abs({exact}), pow(2, -14)))) - 11)"
    roundings = (f"round({exact}, {digits})" for digits in range(9))
    cases = "".join(f"WHEN abs({short} - {exact}) < {half_step} THEN {short} " for short in roundings)
    return f"CASE WHEN NOT isfinite({exact}) THEN {exact} {cases}END"
