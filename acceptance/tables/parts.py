"""A data set is read in parts: groups of files that one query can read in the same way."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from acceptance.doubts import Doubt
from acceptance.errors import InputError
from acceptance.spec.expressions.tree import Column
from acceptance.spec.reading import Read
from acceptance.tables.files import File
from acceptance.words import fold, listing, shorten, suggestion

Type = Literal["text", "integer", "double", "single", "truth", "timestamp", "duration", "list", "other"]
_SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0}


def heading(name: str) -> str:
    """The form in which columns' names are compared. A line break in one is typed as a space."""
    return " ".join(fold(name).split())


PIECE = "acceptance_piece"  # in a join or a grouping, the position of a row's piece within its part
JOINED_LINE = "acceptance_line"


@dataclass(frozen=True)
class Field:
    """A column as the engine sees it."""

    sql: str
    type: Type = "text"
    decimal: str | None = "."  # None where the cells do not show it
    dates: str | None = None  # day-first or month-first, likewise
    common: tuple[str, ...] = field(default=(), compare=False)  # frequent cells, to be recognised quickly
    is_coded: bool = False  # whether it is stored as a dictionary, whose words the engine converts just once
    zone: str | None = None  # of a timestamp: the zone whose clock it was written by
    unit: float | None = None  # the seconds that count as 1, where a duration is needed as a number
    joined_from: str = ""  # the joined table that it comes from, for messages


def commonest(sample: Iterable[object]) -> tuple[str, ...]:
    """For `Field.common`: the words of a column that has few."""
    words = {cell for cell in sample if isinstance(cell, str)}
    return tuple(sorted(words)) if len(words) <= 6 else ()


@dataclass(frozen=True)
class Joins:
    """The tables that a part's rows are looked up in."""

    line: str  # as `Layout.line` is without them. It is named `JOINED_LINE`, before a join can move any row
    steps: tuple[tuple[str, str], ...] = ()  # for each table, the keys to select, and the JOIN clause

    def rows(self, source: str, piece: str, *, numbered: bool, first: int | None) -> str:
        """Numbering the lines of a text file leaves one thread to read it, so it is done only on request."""
        added = [] if piece == PIECE else [f"{piece} AS {PIECE}"]
        if numbered:
            added.append(f"{self.line} AS {JOINED_LINE}")
        limit = ""
        if first:  # a test on a stored line lets the engine skip the rest of the file
            limit = f" LIMIT {first}" if self.line == Layout.line else f" WHERE {self.line} <= {first}"
        for keys, clause in self.steps:
            source = f"(SELECT * FROM (SELECT *, {', '.join([*added, keys])} FROM {source}{limit}) {clause})"
            added, limit = [], ""
        return source


@dataclass(frozen=True)
class Layout:
    """How the engine is to read a piece. Pieces with equal layouts are read by one query."""

    format: Literal["delimited", "json", "parquet", "frame"]
    header: tuple[str, ...]  # every column's name, as stored
    fields: tuple[tuple[str, Field], ...]  # the wanted ones, by folded name
    delimiter: str = ","
    skip: int = 0  # lines before the first row
    zipped: bool = False
    checked: bool = False  # whether its rows are known to be tidy, so that nothing is left to doubt
    is_even: bool = False  # whether every row is known to have the header's width, and no stray quote
    has_fillers: bool = False  # whether rows of empty cells and the header again are to be passed over
    line: str = "row_number() OVER ()"  # counts on through the files of a part, unless `checked`
    explode: str | None = None  # the SQL of a list, each of whose elements makes a row
    table: str = ""  # the groups to read in place of the files. They have no order of their own
    joins: Joins | None = None


@dataclass(frozen=True)
class Piece:
    """One file, sheet or DataFrame."""

    name: str  # as messages show it
    location: str  # what the engine reads
    layout: Layout
    folders: tuple[tuple[str, str | None], ...] = ()
    notes: tuple[str, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    spare_lines: Sequence[int] = field(default=(), compare=False)  # of a text file: those that start no row

    @property
    def text(self) -> File:
        """Of text that is read in place: its own file, or its copy in UTF-8."""
        return File(Path(self.location))

    def line_in_file(self, line: int) -> int:
        """Turns a line's number among the lines that start a row into its number in the file."""
        return line + bisect_right(range(len(self.spare_lines)), line, key=lambda n: self.spare_lines[n] - n)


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
    may_miss_rows: bool = False  # whether the data set accepts the doubt `missing-results`
    whole_rows: bool = False  # whether every other column that has a name of its own is wanted too

    @property
    def columns(self) -> tuple[Column, ...]:
        return (*self.required, *self.optional)

    def not_requiring(self, excused: Sequence[Column]) -> "Wanted":
        """With some of the required columns made optional."""
        required = tuple(column for column in self.required if column not in excused)
        return replace(self, required=required, optional=(*self.optional, *excused))

    def positions(self, header: Iterable[str], name: str) -> dict[str, int]:
        """Where the wanted columns are in a header. It is an error if a required one is not there."""
        names = list(header)
        keys, positions = [fold(cell) for cell in names], {}
        headings = [heading(cell) for cell in names]
        for column in self.columns:
            among, key = (keys, column.key) if column.key in keys else (headings, heading(column.key))
            if among.count(key) > 1:
                raise InputError(f"{name}: two columns are called '{column.name}'. Rename one of them.")
            if key in among:
                positions[column.key] = among.index(key)
        if self.whole_rows:
            others = ((key, n) for n, key in enumerate(headings) if key and headings.count(key) == 1)
            positions |= {key: n for key, n in others if n not in positions.values()}
        if missing := [column for column in self.required if column.key not in positions]:
            raise no_column(name, missing, names)
        return positions

    def holds(self, cells: Iterable[str]) -> int:
        """How many of the required columns a line names."""
        named = set(map(heading, cells))
        return sum(heading(column.key) in named for column in self.required)

    def field(self, value: str, decimal: str | None = None, dates: str | None = None) -> Field:
        """A column of text. What `read` states goes before the notations that its cells show."""
        unit = _SECONDS.get(self.read.durations or "")
        return Field(value, "text", self.read.decimal or decimal, self.read.dates or dates, unit=unit)


class NoColumn(InputError):
    """A table lacks columns that are needed. Whoever asked for them may know a remedy."""

    def __init__(self, message: str, missing: Sequence[Column] = ()) -> None:
        super().__init__(message)
        self.missing = missing


def no_column(name: str, missing: list[Column], header: Iterable[str]) -> NoColumn:
    names = [" ".join(cell.split()) for cell in header if cell.strip()]
    hint = suggestion(missing[0].name, names)
    if any(not name.isidentifier() and missing[0].key in fold(name) for name in names):
        hint += " In an expression, a name with spaces or signs goes in `backticks`."
    listed = listing(repr(shorten(column.name)) for column in missing)
    return NoColumn(f"{name}: no column {listed}. {hint}", missing)
