"""Tables whose columns have types of their own: Parquet files and DataFrames."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from acceptance.errors import InputError
from acceptance.tables import sql
from acceptance.tables.cells import is_blank
from acceptance.tables.engines.protocol import Engine, Schema
from acceptance.tables.files import File
from acceptance.tables.parts import Field, Layout, Piece, Type, Wanted, commonest

_TYPES: tuple[tuple[str, Type], ...] = (
    ("VARCHAR|STRING", "text"),
    ("U?(TINY|SMALL|BIG)INT|U?INT(EGER)?", "integer"),
    ("DOUBLE", "double"),
    ("FLOAT", "single"),
    ("BOOLEAN", "truth"),
    (r"TIMESTAMP[\w ]*", "timestamp"),
)
_ROW = "acceptance row"


def _field(column: str, stored: str, wanted: Wanted) -> Field:
    found: Type = next((kind for pattern, kind in _TYPES if re.fullmatch(pattern, stored.upper())), "other")
    decimal = (wanted.read.decimal or ".") if found == "text" else "."
    return Field(sql.name(column), found, decimal, wanted.read.dates)


def layout_of(kind: Any, name: str, schema: Schema, wanted: Wanted, *, careful: bool) -> Layout:
    """With care, every column is read, so as to know a wholly empty row from one with some empty cells.

    Where there is only one column, an empty cell is a missing result.
    """
    header = tuple(column for column, _ in schema)
    own = {key: _field(*schema[n], wanted) for key, n in wanted.positions(header, name).items()}
    fields = tuple((key, replace(found, is_coded=kind == "parquet")) for key, found in own.items())
    layout = Layout(kind, header, fields, line="file_row_number + 1" if kind == "parquet" else Layout.line)
    if not careful:
        return layout
    filled = f"NOT {sql.all_of(*(is_blank(_field(*column, wanted)) for column in schema))}"
    return replace(layout, checked=True, filled=filled if len(schema) > 1 else "TRUE")


def parquet(files: Sequence[tuple[File, Wanted]], engine: Engine, *, careful: bool) -> list[Piece]:
    schemas = engine.parquet_schemas([str(file.path) for file, _ in files])
    return [
        Piece(
            str(file.path),
            str(file.path),
            layout_of("parquet", str(file.path), schema, wanted, careful=careful),
        )
        for (file, wanted), schema in zip(files, schemas, strict=True)
    ]


def frame(name: str, table: Any, wanted: Wanted, engine: Engine, *, careful: bool) -> Piece:
    """A DataFrame of pandas, or any other table that the engine can read."""
    pandas = sys.modules.get("pandas")
    is_pandas = pandas is not None and isinstance(table, pandas.DataFrame)
    table = _wanted_columns(name, table, wanted) if is_pandas else table
    location, schema = engine.register(table, name)
    layout = layout_of("frame", name, schema, wanted, careful=careful and not is_pandas)
    if not is_pandas:
        return Piece(name, location, layout)
    fields = tuple((key, replace(own, common=commonest(table[key].iloc[:400]))) for key, own in layout.fields)
    return Piece(name, location, replace(layout, fields=fields, checked=True, line=sql.name(_ROW)))


def _is_plain(dtype: Any) -> bool:
    """Whether the engine reads it as it is. A time with a zone goes as text, which keeps its clock."""
    if dtype.name == "category":
        return all(isinstance(value, str) for value in dtype.categories) and len(dtype.categories) > 0
    return bool(
        re.fullmatch(
            r"(?i)(bool(ean)?|u?int\d+|float(32|64)|double|(large_)?str(ing)?)(\[pyarrow])?|datetime64\[\w+]",
            dtype.name,
        )
    )


def _wanted_columns(name: str, table: Any, wanted: Wanted) -> Any:
    """Without the wholly empty rows. Mixed objects become text, so that no sample fixes their type."""
    import pandas as pd

    levels = [level for level in table.index.names if level is not None and level not in table.columns]
    names = [*map(str, table.columns), *map(str, levels)]
    columns = {_ROW: pd.Series(np.arange(1, len(table) + 1))}
    for key, n in wanted.positions(names, name).items():
        count = len(table.columns)
        column = (
            table.iloc[:, n] if n < count else table.index.get_level_values(levels[n - count]).to_series()
        )
        if column.dtype.kind == "c":
            raise InputError(f"{name}: the column '{names[n]}' holds complex numbers. Give it real ones.")
        columns[key] = (
            column if _is_plain(column.dtype) else column.astype(object).astype("string")
        ).reset_index(drop=True)
    empty = np.arange(len(table))
    for n in range(len(table.columns)):
        cells = table.iloc[:, n] if n == 0 else table.iloc[empty, n]
        empty = empty[(cells.isna() | cells.isin([""] if cells.dtype.kind == "O" else [])).to_numpy()]
    selected = pd.DataFrame(columns, copy=False)
    return selected.drop(index=empty) if len(empty) and not levels and len(names) > 1 else selected
