"""Writes expressions as SQL on the columns of one part. An unknown is NULL.

One cell can be read in several *ways*, such as a number, a truth value or a time. They are the keys of
`_READERS`, and an expression's operator decides the way in which its arguments are read.
"""

import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from acceptance.spec.data_sets import DataSet
from acceptance.spec.expressions.moments import DAY, parse_moment
from acceptance.spec.expressions.tree import (
    COMPARISONS,
    SEARCHES,
    Call,
    Column,
    Constant,
    Node,
    kind,
    substitute,
)
from acceptance.spec.slices import plain
from acceptance.tables import cells, functions, sql
from acceptance.tables.parts import PIECE, Field, Part, heading, no_column
from acceptance.words import FALSE_WORDS, TRUE_WORDS, TRUTH_LITERALS, fold

PLACEHOLDERS = ("na", "n/a", "null", "none", "<na>", "-")
_READERS: dict[str, Callable[[Field], str]] = {
    "raw": cells.raw,
    "folded": cells.as_text,
    "text": partial(cells.as_text, unknown=cells.SPREADSHEET_ERRORS),
    "present": partial(cells.as_text, unknown=(*cells.SPREADSHEET_ERRORS, *PLACEHOLDERS)),
    "number": cells.as_number,
    "count": cells.as_count,
    "truth": cells.as_truth,
    "instant": cells.as_instant,
    "clock": cells.as_clock,
    "order": cells.as_order,
}
_NAME = re.compile(r"\b_v[0-9]+\b")
_T = TypeVar("_T")


@dataclass(frozen=True)
class Reading:
    """A column that a value depends on."""

    column: Column
    way: str
    value: str
    blank: str
    optional: bool = False  # whether the expression itself says what a blank means

    @property
    def unreadable(self) -> str:
        return f"CASE WHEN {self.value} IS NULL THEN NOT {self.blank} ELSE FALSE END"


@dataclass(frozen=True)
class Value:
    sql: str
    readings: tuple[Reading, ...] = ()

    @property
    def unreadable(self) -> str:
        """Whether it depends on a cell that holds something, but not what is needed."""
        return sql.any_of(*dict.fromkeys(reading.unreadable for reading in self.readings))

    @property
    def blank(self) -> str:
        """Whether one of its cells is empty, even after `fill`."""
        return sql.any_of(*dict.fromkeys(reading.blank for reading in self.readings))


def _joined(text: str, values: Iterable[Value]) -> Value:
    return Value(text, tuple(dict.fromkeys(reading for value in values for reading in value.readings)))


class Compiler:
    """Values that are used more than once get names, in layers of subqueries, and are computed once."""

    def __init__(self, part: Part, source: tuple[str, str], data: DataSet) -> None:
        self.part, self._data = part, data
        self._source, self._own_piece = (part.layout.table, PIECE) if part.layout.table else source
        self.piece = PIECE if part.layout.joins else self._own_piece
        self.first_rows: int | None = None  # how many of the part's rows to read; None for all
        self._stored: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._layers: dict[str, int] = {}
        self.fields = dict(part.layout.fields)
        for n, (key, _) in enumerate(part.pieces[0].folders):
            values = (piece.folders[n][1] for piece in part.pieces)
            listed = ", ".join(
                "CAST(NULL AS VARCHAR)" if value is None else sql.text(value) for value in values
            )
            self.fields.setdefault(key, Field(f"[{listed}][CAST({self.piece} AS INTEGER) + 1]"))
        if data.each_row_is_a_cluster:
            of_part = f"'{zlib.crc32(part.pieces[0].name.encode(errors='replace')):x}'"
            numbers = (f"CAST({number} AS VARCHAR)" for number in (self.piece, part.layout.line))
            self.fields.setdefault("row", Field(" || ':' || ".join([of_part, *numbers])))
        self._aliases = {
            Column(n): c.reads(n) for n, c in data.conditions.items() if fold(n) not in self.fields
        }

    def stored(self, text: str) -> str:
        """Selects SQL on the source's own columns under a new name, which cannot clash with theirs."""
        return self._stored.setdefault(text, f"_s{len(self._stored)}")

    @property
    def line(self) -> str:
        """The engine's number for each row."""
        return self.stored(self.part.layout.line)

    def query(self, columns: Iterable[str], where: str = "TRUE") -> str:
        """The query for some columns, with the layers of named values that they refer to."""
        selected = ", ".join(columns)
        self.stored("TRUE")  # a subquery must select something
        stored = ", ".join(f"{text} AS {name}" for text, name in self._stored.items())
        source, layout = self._source, self.part.layout
        if layout.joins:
            numbered = any(layout.line in text for text in self._stored)
            source = layout.joins.rows(source, self._own_piece, numbered=numbered, first=self.first_rows)
        limit = f" LIMIT {self.first_rows}" if self.first_rows and not layout.joins else ""
        source = f"(SELECT {stored} FROM {source}{limit})"
        for layer in sorted(set(self._layers.values())):
            computed = (
                f"{text} AS {name}" for text, name in self._names.items() if self._layers[name] == layer
            )
            source = f"(SELECT *, {', '.join(computed)} FROM {source})"
        return f"SELECT {selected} FROM {source} WHERE {where}"

    def value(self, node: Node, way: str, near: float | None = None) -> Value:
        """`way` is a key of `_READERS`. A name that is no column's may be a condition's."""
        return self._value(substitute(node, self._aliases), way, near)

    def field(self, column: Column) -> Field:
        if column.key not in self.fields:
            raise no_column(self.part.pieces[0].name, [column], self.part.layout.header)
        field = self.fields[column.key]
        return replace(field, sql=self.stored(field.sql))

    def mended(self, column: Column) -> list[tuple[str, str, str]]:
        """For each `replace` of the column: the old cell, the new one, and the test for the old one."""
        changes = stated_for(column, self._data.replace)
        if not changes:
            return []
        folded = self.named(f"COALESCE({cells.folded(cells.raw(self.field(column)))}, '')")
        cell = self.named(cells.plain(folded))
        return [(old, new, f"{cell} = {_folded_literal(old)}") for old, new in changes.items()]

    def blank(self, column: Column) -> str:
        """Whether the cell is empty after `replace`, and before `fill`."""
        cases = "".join(
            f"WHEN {test} THEN {fold(new) in cells.BLANKS} " for _, new, test in self.mended(column)
        )
        stored = cells.is_blank(self.field(column))
        return f"CASE {cases}ELSE {stored} END" if cases else stored

    def untidy(self, read: Iterable[Column]) -> str:
        """Whether a line may be no row of results: empty wherever it is read, or a header in any order.

        It must hold for every line that the careful reader takes for one of those.
        """
        layout = self.part.layout
        if layout.checked:
            return "FALSE"
        stored = [column for column in read if column.key in dict(layout.fields)]
        if layout.format != "delimited":
            return sql.all_of(*(cells.is_blank(self.field(column)) for column in stored))
        headings = set(map(heading, layout.header))  # which leaves out the columns of a joined table
        own = [self.field(column).sql for column in stored if heading(column.key) in headings]
        names = sorted({*map(fold, layout.header), *cells.BLANKS})
        listed, first = ", ".join(f"lower({sql.text(name)})" for name in names), self.stored("c0")

        def is_name_or_blank(cell: str) -> str:
            unquoted = f"""regexp_replace({cell}, '^ +"(.*)"$', '\\1')"""  # quotes stay after several spaces
            return f"COALESCE({cells.folded(unquoted)}, '') IN ({listed})"

        # Two quick tests on the first cell settle nearly every row.
        is_numeral = "FALSE" if any("0" <= name < ":" for name in names) else f"{first} BETWEEN '0' AND '9~'"
        is_other_word = f"{cells.is_trimmed(first)} AND lower({first}) NOT IN ({listed})"
        every_cell = sql.all_of(*map(is_name_or_blank, dict.fromkeys([first, *own])))
        has_byte_order_mark = sql.is_true(f"starts_with({first}, '\ufeff')")
        return (
            f"CASE WHEN {is_numeral} THEN FALSE WHEN {is_other_word} THEN FALSE "
            f"ELSE {has_byte_order_mark} OR {every_cell} END"
        )

    def named(self, text: str) -> str:
        """A name under which the value is computed once."""
        if _NAME.fullmatch(text):
            return text
        if text not in self._names:
            name = self._names[text] = f"_v{len(self._names)}"
            self._layers[name] = 1 + max(
                (self._layers.get(used, 0) for used in _NAME.findall(text)), default=0
            )
        return self._names[text]

    def _column(self, column: Column, way: str, near: float | None = None) -> Value:
        field = self.field(column)
        reader = partial(cells.as_number, near=near) if way == "number" else _READERS[way]

        def literal(text: str) -> str:
            decimal = "," if "," in text and field.decimal == "," else "."
            return _READERS[way](Field(sql.text(re.sub(r"^([-+]?)\.inf$", r"\1inf", text)), "text", decimal))

        text, blank = reader(field), self.blank(column)
        if changes := self.mended(column):
            cases = "".join(f"WHEN {test} THEN {literal(new)} " for _, new, test in changes)
            text = f"CASE {cases}ELSE {text} END"
        if way in ("number", "count") and (field.type not in ("integer", "truth") or changes):
            text = f"NULLIF({self.named(text)}, {sql.NAN})"
        fill = stated_for(column, self._data.fill)
        if fill is not None:
            filling = f"NULLIF({literal(fill)}, {sql.NAN})" if way in ("number", "count") else literal(fill)
            text, blank = f"CASE WHEN {blank} THEN {filling} ELSE {text} END", "FALSE"
        reading = Reading(column, way, self.named(text), f"({blank})")
        return Value(reading.value, (reading,))

    def _value(self, node: Node, way: str, near: float | None = None) -> Value:
        if isinstance(node, Column):
            return self._column(node, way, near)
        if isinstance(node, Call) and node.op == "coalesce":
            return self._coalesce([self._value(arg, way, near) for arg in node.args])
        if isinstance(node, Call) and node.op == "if":
            test = self._value(node.args[0], "truth")
            yes, no = (self._value(arg, way, near) for arg in node.args[1:])
            choice = f"CASE {test.sql} WHEN TRUE THEN {yes.sql} WHEN FALSE THEN {no.sql} END"
            return _joined(self.named(choice), [test, yes, no])
        value = self._constant(node) if isinstance(node, Constant) else self._call(node)
        return replace(value, sql=_converted(value.sql, kind(node), way))

    def _constant(self, node: Constant) -> Value:
        if node.kind == "text":
            return Value(sql.text(str(node.value).strip()))
        return Value(sql.number(float(node.value)) if node.kind == "number" else str(node.value).upper())

    def _coalesce(self, values: list[Value]) -> Value:
        """A later argument stands in for an empty cell, but never for one that cannot be read."""
        *first, last = values
        text = last.sql
        for value in reversed(first):  # each value occurs once, since an engine may write a name out in full
            text = f"COALESCE({value.sql}, CASE WHEN NOT {value.unreadable} THEN {text} END)"
        return _joined(text, [*map(_optional, first), last])

    def _call(self, node: Call) -> Value:
        op, args = node.op, node.args
        if op in COMPARISONS:
            return self._comparison(op, *args)
        if op in SEARCHES and isinstance(args[1], Constant):
            value = self._value(args[0], "text")
            return replace(value, sql=functions.search(op, value.sql, str(args[1].value)))
        if op == "length" and isinstance(args[0], Column):
            (cell,) = self._column(args[0], "raw").readings
            size = self.named(functions.length(self.field(args[0]), cell.value))
            return Value(size, (replace(cell, way="length", value=size),))
        if op in ("is null", "is absent"):
            return self._is_null(args[0], "present" if op == "is absent" else "folded")
        if op in ("and", "or", "not"):
            values = [self._value(arg, "truth") for arg in args]
            joined = f" {op.upper()} ".join(value.sql for value in values)
            return _joined(f"(NOT {joined})" if op == "not" else f"({joined})", values)
        values = [self._value(arg, "number") for arg in args]
        return _joined(self._arithmetic(op, [self.named(value.sql) for value in values]), values)

    def _is_null(self, node: Node, way_of_text: str) -> Value:
        """It is unknown for a cell that holds something that cannot be read."""
        value = self._value(node, kind(node) if kind(node) in ("number", "truth") else way_of_text)
        text = f"CASE WHEN {value.sql} IS NOT NULL THEN FALSE WHEN NOT {value.unreadable} THEN TRUE END"
        return _optional(replace(value, sql=text))

    def _arithmetic(self, op: str, args: list[str]) -> str:
        if op in ("least", "greatest"):
            known = sql.all_of(*(f"{arg} IS NOT NULL" for arg in args))
            return f"CASE WHEN {known} THEN {op}({', '.join(args)}) END"
        if op in ("neg", "abs", "sqrt"):
            forms = {"neg": "(-{0})", "abs": "abs({0})", "sqrt": "CASE WHEN {0} >= 0 THEN sqrt({0}) END"}
            return forms[op].format(*args)
        right = f"NULLIF({args[1]}, 0)" if op in "/%" else args[1]
        return self.named(f"NULLIF({self.named(f'{args[0]} {op} {right}')}, {sql.NAN})")

    def _comparison(self, op: str, left: Node, right: Node) -> Value:
        if isinstance(right, Constant) and right.kind == "text":
            return self._with_text(op, left, str(right.value))
        kinds, is_equality = {kind(left), kind(right)}, op in ("=", "!=")
        if kinds == {"cell"}:
            return self._between_cells(op, left, right)
        near = float(right.value) if isinstance(right, Constant) else None
        if is_equality and kinds <= {"truth", "cell"}:
            way = "truth"
        elif "text" in kinds:
            way = "text"
        elif "truth" in kinds or (is_equality and near in (0, 1)):
            way = "count"
        else:
            way = "number"
        values = [self._value(left, way, near), self._value(right, way)]
        return _joined(self.named(f"({values[0].sql} {op} {values[1].sql})"), values)

    def _with_text(self, op: str, left: Node, text: str) -> Value:
        if moment := parse_moment(text):
            value = self._value(left, "clock" if moment.grain == "clock" else "instant")
            time = f"floor({value.sql} / {DAY}) * {DAY}" if moment.grain == "day" else value.sql
            return replace(value, sql=f"({time} {op} {sql.number(moment.seconds)})")
        value = self._value(left, "folded" if fold(text) in cells.SPREADSHEET_ERRORS else "text")
        cell, literal = self.named(value.sql), _folded_literal(text)
        is_number = re.fullmatch(r"\s*-?[0-9]+(\.[0-9]+)?\s*", text)
        if (
            is_number
            and isinstance(left, Column)
            and self.field(left).type in ("integer", "double", "single")
        ):
            return self._comparison(op, left, Constant(float(text), "number"))
        test = f"({cells.plain(cell) if is_number else cell} = {literal})"
        if fold(text) in TRUTH_LITERALS:
            words = TRUE_WORDS if TRUTH_LITERALS[fold(text)] else FALSE_WORDS
            test = f"({cells.plain(cell)} IN ({sql.texts(words)}))"
        return replace(value, sql=test if op == "=" else f"(NOT {test})")

    def _between_cells(self, op: str, left: Node, right: Node) -> Value:
        """Two columns are compared as numbers where both are, and otherwise as text or as times."""

        def both(way: str) -> list[Value]:
            return [self._value(left, way), self._value(right, way)]

        def compared(values: list[Value]) -> str:
            return f"{values[0].sql} {op} {values[1].sql}"

        if op not in ("=", "!="):
            numbers, times = both("number"), both("instant")
            return _joined(f"COALESCE({compared(numbers)}, {compared(times)})", numbers)
        numbers, texts = both("count"), both("text")
        is_exact = f"abs({numbers[0].sql}) < 9e15"  # beyond that, different ids would round to one double
        return _joined(
            f"COALESCE(CASE WHEN {is_exact} THEN {compared(numbers)} END, {compared(texts)})", texts
        )


def stated_for(column: Column, by_column: Mapping[str, _T]) -> _T | None:
    """A column's entry under `fill` or `replace`."""
    return next((entry for name, entry in by_column.items() if fold(name) == column.key), None)


def _folded_literal(text: str) -> str:
    """The engine lowers it, so that it does so exactly as for the cells."""
    return f"lower({sql.text(plain(text).strip())})"


def _optional(value: Value) -> Value:
    return replace(value, readings=tuple(replace(reading, optional=True) for reading in value.readings))


def _converted(text: str, of_kind: str, way: str) -> str:
    """A computed value, in the form that its place needs."""
    if of_kind == "text":
        return cells.folded(text) if way in ("text", "folded", "present") else _READERS[way](Field(text))
    if way == "truth":
        return text if of_kind == "truth" else f"CASE {text} WHEN 1 THEN TRUE WHEN 0 THEN FALSE END"
    if way in ("number", "count", "instant", "clock", "order"):
        return f"CAST({text} AS DOUBLE)"
    return f"CAST({text} AS VARCHAR)"
