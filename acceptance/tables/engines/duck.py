"""The embedded engine."""

import glob
import json
import os
import re
import threading
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from itertools import count, groupby
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from acceptance.errors import InputError
from acceptance.tables import sql
from acceptance.tables.engines import memory
from acceptance.tables.engines.protocol import ELEMENT, LINE, Row, Unreadable
from acceptance.tables.engines.schemas import Schema, Stored, with_metadata
from acceptance.tables.parts import Layout, Part
from acceptance.tables.run import Run
from acceptance.words import fold, shorten

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    # Joins have the smaller table on the right. DuckDB takes a text file for tiny, and would load it.
    # It would also turn a long `IN (...)` into a join, after which rows come in no fixed order.
    "disabled_optimizers": "build_side_probe_side,in_clause",
    "enable_external_file_cache": False,  # each file is read once, so a cache would only take memory
}


class DuckDB:
    name = "duckdb"
    keeps_order = True

    def __init__(self, run: Run, scratch: Path) -> None:
        if run.memory and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)? ?[KMGT]i?B", run.memory, re.IGNORECASE):
            raise InputError(
                f"cannot read '{shorten(run.memory)}' as an amount of memory. Write it like 2GB."
            )
        self._progress = run.progress
        self._names = (f"t{n}" for n in count())
        settings = {**_SETTINGS, "temp_directory": str(scratch / "spill")}
        if (space := memory.address_space()) is not None:
            settings["threads"] = min(memory.fit_threads_into(space), os.cpu_count() or 1)
        # Python is idle while the engine starts and works, so it imports what will be needed afterwards.
        self._importer = ThreadPoolExecutor(1)
        imports = [self._importer.submit(import_module, name) for name in run.later_imports]
        if space is not None:  # they get their share before the engine takes any
            wait(imports)
        self._connection = duckdb.connect(config=settings)
        (defaults,) = self.rows("SELECT current_setting('threads'), current_setting('memory_limit')")
        if run.memory or not run.in_memory:
            self.rows(f"SET memory_limit = {sql.text(run.memory or memory.default_limit(*defaults))}")
        self.rows("SET TimeZone = 'UTC'")
        self.rows(f"SET enable_progress_bar = {bool(run.progress)}; SET enable_progress_bar_print = false")

    def rows(self, query: str) -> list[Row]:
        with _translated_errors():
            return self._connection.execute(query).fetchall()

    def stream(self, query: str) -> Iterator[Row]:
        with _translated_errors():
            self._connection.execute(query)
            while batch := self._connection.fetchmany(10_000):
                yield from batch

    def arrays(self, query: str) -> list[np.typing.NDArray[Any]]:
        with _translated_errors():
            return list(map(np.asarray, self._connection.execute(query).fetchnumpy().values()))

    def store(self, query: str, label: str | None = None) -> str:
        table = next(self._names)
        with self._reporting(label):
            self.rows(f"CREATE TEMPORARY TABLE {table} AS {query}")
        return table

    def drop(self, table: str) -> None:
        self.rows(f"DROP TABLE IF EXISTS {table}")

    def constant(self, columns: Mapping[str, tuple[str, Sequence[Any]]]) -> str:
        lists = (
            f"unnest(from_json({sql.text(json.dumps(list(values)))}, '[\"{kind}\"]')) AS {name}"
            for name, (kind, values) in columns.items()
        )
        return self.store(f"SELECT {', '.join(lists)}")

    def source(self, part: Part) -> tuple[str, str]:
        rows, index = self._stored_rows(part)
        if (elements := part.layout.explode) is None:
            return rows, index
        line = "file_row_number + 1" if part.layout.format == "parquet" else Layout.line
        numbered = f'(SELECT *, {index} AS "acceptance index", {line} AS {sql.name(LINE)} FROM {rows})'
        element = f"unnest({_or_one_null(elements)})"
        return f"(SELECT *, {element} AS {sql.name(ELEMENT)} FROM {numbered})", '"acceptance index"'

    def _stored_rows(self, part: Part) -> tuple[str, str]:
        layout, locations = part.layout, [piece.location for piece in part.pieces]
        if layout.format == "frame":
            return locations[0], "0"
        more, index = "", "file_index"
        if index in map(fold, layout.header):  # a column of that name hides the engine's own
            more = ", filename = 'acceptance file'"
            index = (
                f"""list_position([{sql.texts(map(os.path.abspath, locations))}], "acceptance file") - 1"""
            )
        if layout.format == "parquet":
            return parquet_rows(locations, more), index
        names = layout.header if layout.format == "json" else [f"c{n}" for n in range(len(layout.header))]
        columns = ", ".join(f"{sql.text(name)}: 'VARCHAR'" for name in names)
        options = (
            f"{_paths(locations)}, columns = {{{columns}}}, hive_partitioning = false, "
            f"compression = '{'gzip' if layout.zipped else 'uncompressed'}'"
        )
        if layout.format == "json":
            return f"read_json({options}, format = 'newline_delimited', records = true{more})", index
        # The sniffer drops rows and rounds numbers in silence, so nothing is left to it.
        # Strict mode trips over mixed line ends, and over a line break in the first row's cells.
        is_strict = not (layout.checked or layout.is_even)
        strict = f"auto_detect = false, header = false, comment = '', strict_mode = {is_strict}"
        dialect = f"delim = {sql.text(layout.delimiter)}, quote = '\"', escape = '\"', skip = {layout.skip}"
        rows = f"read_csv({options}, {strict}, {dialect})"
        if layout.has_fillers:
            rows = sql.subquery(["*", "file_index"], rows, where=f"NOT {_is_filler(layout.header)}")
        return rows, "file_index"

    def json_shapes(self, path: str, *, nested: bool) -> list[dict[str, Any]]:
        """The distinct sets of keys in a JSON Lines file; none if the strict reader refuses it.

        If they are `nested`, each key has its value's type, or the keys of the object that it holds.
        """
        objects = _json_objects(path)
        try:
            rows = self.rows(f"SELECT DISTINCT json_{'structure' if nested else 'keys'}(json) FROM {objects}")
        except Unreadable:
            return []
        shapes = [json.loads(shape) if nested else dict.fromkeys(shape or ()) for (shape,) in rows]
        return shapes if all(isinstance(shape, dict) for shape in shapes) else []

    def json_elements(self, path: str, pointer: str, values: Sequence[str], folder: Path) -> tuple[str, int]:
        """Write a CSV file with a line for each element of a list, and count the objects that hold the lists.

        A line has its object's number, and `values`, which are SQL on the object `json` and the `element`.
        """
        objects, copy = _json_objects(path), str(folder / f"{os.urandom(8).hex()}.csv")
        elements = f"from_json(json_extract(json, {pointer}), '[\"JSON\"]')"
        numbered = f"(SELECT json, {elements} AS elements, row_number() OVER () AS line FROM {objects})"
        rows = f"(SELECT json, line, unnest({_or_one_null('elements')}) AS element FROM {numbered})"
        self.rows(f"COPY ({sql.select(['line', *values], rows)}) TO {sql.text(copy)} (HEADER false)")
        return copy, self.rows(f"SELECT COUNT(*) FROM {objects}")[0][0]

    def parquet_schemas(self, paths: Sequence[str]) -> list[Schema]:
        described = "name, type, converted_type, logical_type, num_children, repetition_type, scale"
        try:
            listed = self.rows(f"SELECT file_name, {described} FROM parquet_schema({_paths(paths)})")
        except Unreadable:
            if len(paths) == 1:
                raise InputError(
                    f"{paths[0]}: this is not a whole Parquet file. Write or copy it again."
                ) from None
            return [self.parquet_schemas([path])[0] for path in paths]
        stored = {
            Path(name): [row[1:] for row in rows] for name, rows in groupby(listed, key=lambda row: row[0])
        }
        metadata: defaultdict[Path, dict[bytes, bytes]] = defaultdict(dict)
        for name, key, value in self.rows(
            f"SELECT file_name, key, value FROM parquet_kv_metadata({_paths(paths)})"
        ):
            metadata[Path(name)][key] = value
        known: dict[str, Schema] = {}
        schemas = []
        for path in map(Path, map(os.path.abspath, paths)):
            if (signature := repr(stored[path])) not in known:
                halves = {name for name, _, _, logical, *_ in stored[path] if "Float16" in str(logical)}
                names = {name for name, *_ in stored[path]}
                known[signature] = _as_stored(self._describe(parquet_rows([str(path)])), names, halves)
            schemas.append(with_metadata(known[signature], metadata[path]))
        return schemas

    def register(self, table: Any, name: str) -> tuple[str, Schema]:
        location = next(self._names)
        try:
            self._connection.register(location, table)
        except duckdb.Error:
            raise InputError(
                f"{name}: cannot read a {type(table).__name__}. Give a path or a DataFrame."
            ) from None
        return location, self._describe(location)

    def close(self) -> None:
        self._connection.close()
        self._importer.shutdown()

    def _describe(self, source: str) -> Schema:
        with _translated_errors():
            columns = self._connection.sql(f"SELECT * FROM {source}")
            return tuple(map(_stored, columns.columns, columns.types))

    @contextmanager
    def _reporting(self, label: str | None) -> Iterator[None]:
        report, done = self._progress, threading.Event()
        if report is None or label is None:
            yield
            return

        def watch() -> None:
            while not done.wait(0.1):
                percent = self._connection.query_progress()
                report(label, percent / 100 if percent >= 0 else None)

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()


def _is_filler(header: Sequence[str]) -> str:
    """The test for a row of a CSV file that has only empty cells, or that repeats the header."""
    spellings = ((name, f" {name}", f"\ufeff{name}") for name in header)
    is_header = (f"COALESCE(c{n}, '') IN ({sql.texts(spelt)})" for n, spelt in enumerate(spellings))
    return sql.any_of(sql.all_of(*(f"c{n} IS NULL" for n in range(len(header)))), sql.all_of(*is_header))


def _stored(name: str, kind: Any) -> Stored:
    if kind.id == "struct":
        return Stored(name, "STRUCT", tuple(_stored(*child) for child in kind.children))
    if kind.id in ("list", "array"):
        return Stored(name, "LIST", (_stored(*kind.children[0]),))
    if kind.id == "map" and kind.children[0][1].id == "varchar":
        return Stored(name, "MAP", (_stored(*kind.children[1]),))
    return Stored(name, str(kind))


def _as_stored(schema: Schema, names: Collection[str], halves: Collection[str]) -> Schema:
    """DuckDB widens a float16, and renames the second `score` to `score_1`, which would hide the clash."""
    return tuple(
        replace(
            column,
            name=column.name if column.name in names else re.sub(r"_[0-9]+$", "", column.name),
            kind="HALF" if column.kind == "FLOAT" and column.name in halves else column.kind,
            children=_as_stored(column.children, names, halves),
        )
        for column in schema
    )


def _or_one_null(elements: str) -> str:
    """A row must not vanish with its empty list."""
    return f"CASE WHEN len({elements}) > 0 THEN {elements} ELSE [NULL] END"


def _json_objects(path: str) -> str:
    return f"read_ndjson_objects({_paths([path])}, hive_partitioning = false)"


def _paths(paths: Sequence[str]) -> str:
    """DuckDB takes every path for a glob."""
    return f"[{sql.texts(glob.escape(os.path.abspath(path)) for path in paths)}]"


def parquet_metadata(path: str) -> str:
    """What to select a Parquet file's own `key` and `value` pairs from."""
    return f"parquet_kv_metadata({_paths([path])})"


def parquet_rows(paths: Sequence[str], more: str = "") -> str:
    """A file's statistics leave NaN out. Trusting them would let a NaN score pass for a detection."""
    return f"read_parquet({_paths(paths)}, hive_partitioning = false, can_have_nan = true{more})"


@contextmanager
def _translated_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.OutOfMemoryException:
        raise InputError("the data need more memory, or more temporary disk space. Raise --memory.") from None
    except (duckdb.InterruptException, RuntimeError) as error:
        if "interrupt" in str(error).lower():
            raise KeyboardInterrupt from None
        raise
    except (
        duckdb.ParserException,
        duckdb.BinderException,
        duckdb.CatalogException,
        duckdb.InternalException,
    ):
        raise
    except duckdb.Error as error:
        if "No space left" in str(error):
            raise InputError(
                "the disk for temporary files is full. Free some space, or set TMPDIR."
            ) from None
        raise Unreadable(shorten(str(error).splitlines()[0], 200)) from None
    except UnicodeError:
        raise Unreadable("some text is not valid UTF-8") from None
