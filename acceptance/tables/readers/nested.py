"""Rows that are objects within objects, as in JSON and in a DataFrame's cells. A field's name is its path."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from acceptance.errors import InputError
from acceptance.tables.parts import Wanted, heading
from acceptance.words import shorten, suggestion

Path = tuple[str, ...]
Record = tuple[int, dict[str, Any]]  # a row's line, and its fields by their headings
_heading = lru_cache(4096)(heading)  # the rows share their keys, in time and in memory
TWICE = object()  # the value of a key that one object has twice


def as_object(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        name = _heading(key)
        fields[name] = TWICE if name in fields else value
    return fields


def by_name(paths: Iterable[Path]) -> list[tuple[str, Path]]:
    """Each path with its dotted name. A column that has that very name hides a nested field."""
    named = [(".".join(path), path) for path in paths]
    depths: dict[str, int] = {}
    for name, path in named:
        depths[heading(name)] = min(len(path), depths.get(heading(name), len(path)))
    return [(name, path) for name, path in named if len(path) == depths[heading(name)]]


def fields_in(row: Mapping[str, Any], above: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every field of an object, and of the objects within it."""
    for key, value in row.items():
        yield (*above, key), value
        if isinstance(value, dict):
            yield from fields_in(value, (*above, key))


def lists_of_objects(rows: Iterable[Mapping[str, Any]]) -> dict[str, int]:
    """The fields that hold lists of objects, each with the number of those."""
    sizes: dict[str, int] = {}
    for path, value in (field for row in rows for field in fields_in(row)):
        if isinstance(value, list) and value and isinstance(value[0], dict):
            sizes[".".join(path)] = sizes.get(".".join(path), 0) + len(value)
    return sizes


def path_of_list(paths: Iterable[Path], stated: str, name: str, key: str) -> Path:
    """The field that `read` names under `key`."""
    named = by_name(paths)
    for dotted, path in named:
        if heading(dotted) == heading(stated):
            return path
    hint = suggestion(stated, dict(named))
    parents = {path[:-1] for _, path in named}
    for dotted, path in named:
        if path not in parents and heading(stated).startswith(heading(dotted) + "."):
            hint = (
                "A path cannot lead through a list. In a JSON document, a list within a list is read with  "
                f"read: {{rows: {dotted}, explode: {stated.strip()[len(dotted) + 1 :]}}}"
            )
    raise InputError(f"{name}: no field '{shorten(stated)}', which '{key}' names. {hint}")


def value_at(row: Mapping[str, Any], path: Path, name: str, line: int) -> Any:
    """None where the field, or an object on the way to it, is null or missing."""
    value: Any = row
    for depth, key in enumerate(path):
        if value is None:
            break
        if not isinstance(value, dict):
            raise InputError(
                f"{name}:{line}: '{'.'.join(path[:depth])}' holds {shorten(_json(value), 40)} here, but an "
                f"object in other rows, so '{'.'.join(path)}' cannot be read. Make it an object or null."
            )
        value = value.get(key)
        if value is TWICE:
            raise InputError(f"{name}:{line}: the key '{key}' is given twice. Keep one.")
    return value


def exploded(
    records: Callable[[], Iterable[Record]], stated: str | None, name: str
) -> Callable[[], Iterable[Record]]:
    """One row for each element of a list. An empty list leaves one row, whose element is unknown."""
    if stated is None or not (paths := _paths(records())):
        return records
    path = path_of_list(paths, stated, name, "explode")

    def rows() -> Iterator[Record]:
        for line, row in records():
            elements = value_at(row, path, name, line)
            if not isinstance(elements, list | None):
                raise InputError(
                    f"{name}:{line}: '{stated}' holds {shorten(_json(elements), 40)}, but 'explode' needs a "
                    "list. Put it in [ ], or make it null."
                )
            yield from ((line, _with_value(row, path, element)) for element in elements or [None])

    return rows


def _with_value(row: Mapping[str, Any] | None, path: Path, value: Any) -> dict[str, Any]:
    fields = dict(row or {})
    fields[path[0]] = _with_value(fields.get(path[0]), path[1:], value) if path[1:] else value
    return fields


def _paths(records: Iterable[Record]) -> list[Path]:
    paths: dict[Path, Any] = {}
    keys: tuple[str, ...] = ()
    for _, row in records:
        if tuple(row) != keys or dict in map(type, row.values()):  # most rows are flat, and like the last
            keys = tuple(row)
            paths.update(fields_in(row))
    return list(paths)


def wanted_paths(records: Callable[[], Iterable[Record]], wanted: Wanted, name: str) -> dict[str, Path]:
    """The path of each wanted column. It is an error if no row has a required one."""
    named = by_name(_paths(records()))
    if not named and next(iter(records()), None) is None:
        return {column.key: (column.key,) for column in wanted.columns}
    try:
        return {key: named[n][1] for key, n in wanted.positions(dict(named), name).items()}
    except InputError as error:
        raise error.with_hint(_list_hint(records(), wanted)) from None


def _list_hint(records: Iterable[Record], wanted: Wanted) -> str:
    rows = [row for _, row in islice(records, 100)]
    sizes = lists_of_objects(rows)
    for dotted in sizes:
        if any(column.key.startswith(dotted + ".") for column in wanted.required):
            return explode_hint(dotted)
    if len(rows) == 1 and sizes:
        return " " + rows_hint(sizes)
    return ""


def explode_hint(dotted: str) -> str:
    return f" '{dotted}' is a list. For one row for each element, add  read: {{explode: {dotted}}}"


def rows_hint(sizes: Mapping[str, int]) -> str:
    longest = max(sizes, key=sizes.__getitem__, default="PATH")
    return f"Name the list that holds the rows, as in  read: {{rows: {longest}}}"


def cells(records: Iterable[Record], paths: Sequence[Path], name: str) -> Iterator[list[Any]]:
    """Each row's line, and then its value at each path as text."""
    # Most values are at the top of their row, and are text already. No row has the key None.
    keys: list[Any] = [None if path[1:] else path[0] for path in paths]
    for line, row in records:
        values = list(map(row.get, keys))
        for n, value in enumerate(values):
            if type(value) is not str:
                values[n] = as_text(value_at(row, paths[n], name, line))
        yield [line, *values]


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else _json(value)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=lambda _: None)
