"""The embedded engine."""

import glob
import json
import os
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count, groupby
from pathlib import Path
from typing import Any

import duckdb
import numpy as np

from acceptance.errors import InputError
from acceptance.tables import sql
from acceptance.tables.engines.protocol import Row, Schema, Unreadable
from acceptance.tables.parts import Part
from acceptance.tables.run import Run
from acceptance.words import fold, shorten

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "enable_external_file_cache": False,  # each file is read once, so a cache would only take memory
}
_MEGABYTES_A_THREAD = 500


class DuckDB:
    name = "duckdb"
    keeps_order = True

    def __init__(self, run: Run, scratch: Path) -> None:
        if run.memory and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)? ?[KMGT]i?B", run.memory, re.IGNORECASE):
            raise InputError(
                f"cannot read '{shorten(run.memory)}' as an amount of memory. Write it like 2GB."
            )
        self._progress, self._meanwhile = run.progress, run.meanwhile
        self._names = (f"t{n}" for n in count())
        self._connection = duckdb.connect(config={**_SETTINGS, "temp_directory": str(scratch / "spill")})
        ((threads,),) = self.rows("SELECT current_setting('threads')")
        memory = run.memory or f"{min(max(threads, 2), 16) * _MEGABYTES_A_THREAD}MB"
        if run.memory or not run.in_memory:
            self.rows(f"SET memory_limit = {sql.text(memory)}")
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
            return _parquet(locations, more), index
        names = layout.header if layout.format == "json" else [f"c{n}" for n in range(len(layout.header))]
        columns = ", ".join(f"{sql.text(name)}: 'VARCHAR'" for name in names)
        options = (
            f"{_paths(locations)}, columns = {{{columns}}}, hive_partitioning = false, "
            f"compression = '{'gzip' if layout.zipped else 'uncompressed'}'"
        )
        if layout.format == "json":
            return f"read_json({options}, format = 'newline_delimited', records = true{more})", index
        # The sniffer drops rows and rounds numbers in silence, so nothing is left to it.
        strict = "auto_detect = false, header = false, comment = '', strict_mode = true"
        dialect = f"delim = {sql.text(layout.delimiter)}, quote = '\"', escape = '\"', skip = {layout.skip}"
        return f"read_csv({options}, {strict}, {dialect})", "file_index"

    def json_keys(self, path: str) -> list[str]:
        """Every key in a JSON Lines file; none if the strict reader refuses it."""
        objects = f"read_ndjson_objects({_paths([path])}, hive_partitioning = false)"
        try:
            found = self.rows(f"SELECT DISTINCT json_keys(json) FROM {objects}")
        except Unreadable:
            return []
        return sorted({key for (keys,) in found for key in keys or ()})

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
        known: dict[str, Schema] = {}
        schemas = []
        for path in paths:
            columns = stored[Path(os.path.abspath(path))]
            if (signature := repr(columns)) not in known:
                known[signature] = _with_stored_names(
                    self._describe(_parquet([path])), [c[0] for c in columns]
                )
            schemas.append(known[signature])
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

    def _describe(self, source: str) -> Schema:
        return tuple((name, kind) for name, kind, *_ in self.rows(f"DESCRIBE SELECT * FROM {source}"))

    @contextmanager
    def _reporting(self, label: str | None) -> Iterator[None]:
        report, done = self._progress, threading.Event()

        def watch() -> None:
            if label and self._meanwhile:
                self._meanwhile()
            while report and label and not done.wait(0.1):
                percent = self._connection.query_progress()
                report(label, percent / 100 if percent >= 0 else None)

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()


def _with_stored_names(schema: Schema, stored: list[str]) -> Schema:
    """DuckDB renames the second of two columns called `score` to `score_1`, which would hide the clash."""
    return tuple((name if name in stored else re.sub(r"_[0-9]+$", "", name), kind) for name, kind in schema)


def _paths(paths: Sequence[str]) -> str:
    """DuckDB takes every path for a glob."""
    return f"[{sql.texts(glob.escape(os.path.abspath(path)) for path in paths)}]"


def _parquet(paths: Sequence[str], more: str = "") -> str:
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
