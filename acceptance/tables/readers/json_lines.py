"""JSON, with one row a line or as a document. Every value is read as text, so that no row fixes a type."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

from acceptance.errors import InputError
from acceptance.spec.data_sets import Read
from acceptance.tables import sql
from acceptance.tables.engines.duck import DuckDB
from acceptance.tables.files import File
from acceptance.tables.parts import Layout, Piece, Wanted, heading, setting
from acceptance.tables.readers import json_documents, nested, tidy
from acceptance.tables.readers.text import lines_of


def in_place(file: File, wanted: Wanted, engine: DuckDB) -> list[Piece]:
    """The file as it is, if the engine finds every wanted field in one spelling and one shape."""
    read, name = wanted.read, str(file.path)
    if read.encoding != "utf-8" or setting(read, "explode") or json_documents.is_document(file, read):
        return with_care(file, wanted)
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
    paths = nested.wanted_paths(rows, wanted, name)
    cells = nested.cells(rows(), list(paths.values()), name)
    return [tidy.copy(name, list(paths), cells, wanted, [wanted.read.decimal or "."] * len(paths))]


def records(file: File, read: Read) -> Callable[[], Iterable[nested.Record]]:
    """What gives the file's rows, as often as it is called."""
    if json_documents.is_document(file, read):
        return nested.exploded(
            json_documents.records(file, read).__iter__, setting(read, "explode"), str(file.path)
        )
    return nested.exploded(partial(_objects, file, read), setting(read, "explode"), str(file.path))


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
