"""A data set is read in parts: groups of files that one query can read in the same way."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from acceptance.errors import InputError
from acceptance.spec.data_sets import Read
from acceptance.spec.expressions.tree import Column
from acceptance.words import fold, listing, shorten, suggestion

Type = Literal["text", "integer", "double", "single", "truth", "timestamp", "other"]


@dataclass(frozen=True)
class Field:
    """A column as the engine sees it."""

    sql: str
    type: Type = "text"
    decimal: str | None = "."  # None where the cells do not show it
    dates: str | None = None  # day-first or month-first, likewise
    common: tuple[str, ...] = field(default=(), compare=False)  # frequent cells, to be recognised quickly
    is_coded: bool = False  # whether it is stored as a dictionary, whose words the engine converts just once


def commonest(sample: Iterable[object]) -> tuple[str, ...]:
    """For `Field.common`: the words of a column that has few."""
    words = {cell for cell in sample if isinstance(cell, str)}
    return tuple(sorted(words)) if len(words) <= 6 else ()


@dataclass(frozen=True)
class Layout:
    format: Literal["delimited", "json", "parquet", "frame"]
    header: tuple[str, ...]  # every column's name, as stored
    fields: tuple[tuple[str, Field], ...]  # the wanted ones, by folded name
    delimiter: str = ","
    skip: int = 0  # lines before the first row
    zipped: bool = False
    checked: bool = False  # whether its rows are known to be tidy, so that nothing is left to doubt
    line: str = "row_number() OVER ()"  # counts on through the files of a part, unless `checked`
    filled: str = "TRUE"  # false for a row that is wholly empty


@dataclass(frozen=True)
class Piece:
    """One file, sheet or DataFrame."""

    name: str  # as messages show it
    location: str  # what the engine reads
    layout: Layout
    folders: tuple[tuple[str, str | None], ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Part:
    layout: Layout
    pieces: tuple[Piece, ...]


def grouped(pieces: Iterable[Piece]) -> list[Part]:
    groups: dict[object, list[Piece]] = {}
    for piece in pieces:
        groups.setdefault((piece.layout, tuple(key for key, _ in piece.folders)), []).append(piece)
    return [Part(members[0].layout, tuple(members)) for members in groups.values()]


@dataclass(frozen=True)
class Wanted:
    """What a reader is to look for."""

    required: tuple[Column, ...]
    optional: tuple[Column, ...]
    read: Read
    scratch: Path  # a temporary folder
    filled: bool = False  # whether `fill` says what some empty cell means
    whole_rows: bool = False  # whether every other column that has a name of its own is wanted too

    def positions(self, header: Iterable[str], name: str) -> dict[str, int]:
        """Where the wanted columns are in a header. It is an error if a required one is not there."""
        names = list(header)
        keys, found = [fold(cell) for cell in names], {}
        for column in (*self.required, *self.optional):
            if keys.count(column.key) > 1:
                raise InputError(f"{name}: two columns are called '{column.name}'. Rename one of them.")
            if column.key in keys:
                found[column.key] = keys.index(column.key)
        if missing := [column for column in self.required if column.key not in found]:
            raise no_column(name, missing, names)
        if self.whole_rows:
            found |= {key: n for n, key in enumerate(keys) if key and keys.count(key) == 1}
        return found

    def holds(self, cells: Iterable[str]) -> int:
        """How many of the required columns a line names."""
        return len({fold(cell) for cell in cells} & {column.key for column in self.required})


def no_column(name: str, missing: list[Column], header: Iterable[str]) -> InputError:
    names = [cell.strip() for cell in header if cell.strip()]
    hint = suggestion(missing[0].name, names)
    if any(not name.isidentifier() and missing[0].key in fold(name) for name in names):
        hint += " In an expression, a name with spaces or signs goes in `backticks`."
    return InputError(
        f"{name}: no column {listing(repr(shorten(column.name)) for column in missing)}. {hint}"
    )
