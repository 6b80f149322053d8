"""JSON Lines. Every value is read as text, so that no early row fixes a column's type."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from acceptance.errors import InputError
from acceptance.spec.data_sets import Read
from acceptance.tables import sql
from acceptance.tables.engines.duck import DuckDB
from acceptance.tables.files import File
from acceptance.tables.parts import Field, Layout, Piece, Wanted
from acceptance.tables.readers import tidy
from acceptance.tables.readers.text import lines_of
from acceptance.words import fold


def in_place(file: File, wanted: Wanted, engine: DuckDB) -> list[Piece]:
    keys = engine.json_keys(str(file.path)) if wanted.read.encoding == "utf-8" else []
    if not keys or len(set(map(fold, keys))) < len(keys):
        return with_care(file, wanted)
    positions = wanted.positions(keys, str(file.path))
    fields = tuple((key, _field(sql.name(keys[n]), wanted)) for key, n in positions.items())
    header = tuple(keys[n] for n in positions.values()) or tuple(keys[:1])
    return [Piece(str(file.path), str(file.path), Layout("json", header, fields, zipped=file.zipped))]


def all_keys(file: File, encoding: str) -> list[str]:
    """Every key in the file, folded."""
    wanted = Wanted((), (), Read(encoding=encoding), Path())
    return list(dict.fromkeys(name for _, row in _objects(file, wanted) for name in row))


def _field(column: str, wanted: Wanted) -> Field:
    return Field(column, "text", wanted.read.decimal or ".", wanted.read.dates)


def with_care(file: File, wanted: Wanted) -> list[Piece]:
    """A tidy copy, or an error that names the line that is wrong."""
    names = {fold(name): name for _, row in _objects(file, wanted) for name in row}
    header = names.values() or [column.name for column in (*wanted.required, *wanted.optional)]
    keys = list(wanted.positions(header, str(file.path)))
    rows = (
        [line, *(_cell(row.get(key)) for key in keys)]
        for line, row in _objects(file, wanted)
        if any(_cell(value).strip() for value in row.values()) or (row and len(names) == 1)
    )
    piece = tidy.copy(str(file.path), keys, rows, wanted, [wanted.read.decimal or "."] * len(keys))
    return [piece if names else replace(piece, notes=(f"{file.path.name} is empty. Did its export fail?",))]


def _cell(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _objects(file: File, wanted: Wanted) -> Iterator[tuple[int, dict[str, Any]]]:
    used = {column.key for column in (*wanted.required, *wanted.optional)}
    with lines_of(file, wanted.read.encoding) as stream:
        for line, text in enumerate(stream, 1):
            if not text.strip():
                continue
            try:
                pairs = json.loads(
                    text.lstrip("\ufeff"), object_pairs_hook=tuple, parse_float=str, parse_int=str
                )
            except (ValueError, RecursionError):
                pairs = None
            if not isinstance(pairs, tuple):
                raise InputError(
                    f"{file.path}:{line}: this line is not one whole JSON object. Write each row as "
                    '{"column": value, ...} on a line of its own.'
                )
            row = {fold(key): value for key, value in pairs}
            if len(row) < len(pairs):
                keys = [fold(key) for key, _ in pairs]
                for key in (key for key in used if keys.count(key) > 1):
                    raise InputError(f"{file.path}:{line}: the key '{key}' is given twice. Keep one.")
            yield line, row
