"""JSON, with one row a line or as a document. Every value is read as text, so that no row fixes a type."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from acceptance.errors import InputError
from acceptance.spec.data_sets import Read
from acceptance.tables import sql
from acceptance.tables.engines.duck import DuckDB
from acceptance.tables.files import File
from acceptance.tables.parts import Layout, Piece, Wanted, heading
from acceptance.tables.readers import json_documents, nested, tidy
from acceptance.tables.readers.text import lines_of


def in_place(file: File, wanted: Wanted, engine: DuckDB) -> list[Piece]:
    """The file as it is, if the engine finds every wanted field in one spelling and one shape."""
    read, name = wanted.read, str(file.path)
    if read.encoding != "utf-8" or read.explode or json_documents.is_document(file, read):
        return with_care(file, wanted)
    _refuse_columns(_objects(file, read), name)
    is_nested = any("." in column.key for column in (*wanted.required, *wanted.optional))
    shapes = engine.json_shapes(name, nested=is_nested)
    fields = [field for shape in shapes for field in nested.fields_in(shape)]
    named = nested.by_name(sorted({path for path, _ in fields}))
    names = [dotted for dotted, _ in named]
    if not names or wanted.holds(names) < len(wanted.required) or len(set(map(heading, names))) < len(names):
        return with_care(file, wanted)
    paths = {key: named[n][1] for key, n in wanted.positions(names, name).items()}
    parents = {path[:depth] for path in paths.values() for depth in range(1, len(path))}
    if any(path in parents and not isinstance(kind, dict) and kind != "NULL" for path, kind in fields):
        return with_care(file, wanted)
    columns = tuple((key, wanted.field(_extracted(path), decimal=".")) for key, path in paths.items())
    header = tuple(dict.fromkeys(path[0] for path in paths.values())) or named[0][1][:1]
    return [Piece(name, name, Layout("json", header, columns, zipped=file.zipped))]


def _extracted(path: nested.Path) -> str:
    pointer = "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path[1:])
    return f"json_extract_string({sql.name(path[0])}, {sql.text(pointer)})" if pointer else sql.name(path[0])


def with_care(file: File, wanted: Wanted) -> list[Piece]:
    """A tidy copy, or an error that names the line that is wrong."""
    name, rows = str(file.path), records(file, wanted.read)
    _refuse_columns(rows(), name)
    paths = nested.wanted_paths(rows, wanted, name)
    cells = nested.cells(rows(), list(paths.values()), name)
    return [tidy.copy(name, list(paths), cells, wanted, [wanted.read.decimal or "."] * len(paths))]


def _refuse_columns(rows: Iterable[nested.Record], name: str) -> None:
    """By default pandas writes one object, with each column's cells under the numbers of their rows."""
    first = [row for _, row in islice(rows, 2)]
    if (
        len(first) == 1
        and first[0]
        and all(isinstance(cells, dict) and "0" in cells for cells in first[0].values())
    ):
        raise InputError(f"{name}: this holds a table by columns. Write it by rows, with orient='records'.")


def records(file: File, read: Read) -> Callable[[], Iterable[nested.Record]]:
    """What gives the file's rows, as often as it is called."""
    if json_documents.is_document(file, read):
        return nested.exploded(json_documents.records(file, read).__iter__, read.explode, str(file.path))
    return nested.exploded(partial(_objects, file, read), read.explode, str(file.path))


def _objects(file: File, read: Read) -> Iterator[nested.Record]:
    with lines_of(file, read.encoding) as stream:
        for line, text in enumerate(stream, 1):
            if not text.strip():
                continue
            try:
                row = json_documents.DECODER.decode(text.lstrip("\ufeff"))
            except (ValueError, RecursionError):
                row = False
            if not isinstance(row, dict | None):
                raise _no_object(file, read, line)
            yield line, row or {}


def _no_object(file: File, read: Read, line: int) -> InputError:
    with suppress(InputError):
        document, _ = json_documents.load(file, read)
        if isinstance(document, dict):
            hint = nested.rows_hint(nested.lists_of_objects([document]))
            return InputError(f"{file.path}: this is one JSON document, not one row a line. {hint}")
    return InputError(
        f"{file.path}:{line}: this line is not one whole JSON object. Write each row as "
        '{"column": value, ...} on a line of its own.'
    )
