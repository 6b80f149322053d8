"""A derived data set: one row for each group of another data set's rows.

An aggregate over a group with an unknown value is unknown, where SQL would pass over that row. A group takes
the file and line of its first row. `counting/audits/groups.py` examines the rows that are grouped.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from acceptance.doubts import Doubt
from acceptance.errors import InputError
from acceptance.spec.data_sets import DataSet, NamedDataSet
from acceptance.spec.expressions.parsing import parse_expression
from acceptance.spec.expressions.tree import Call, Column, Node, aggregates, call, columns, kind
from acceptance.spec.groups import defined_columns, ungrouped_parts
from acceptance.tables import sql
from acceptance.tables.atoms import Term, compiled
from acceptance.tables.compiler import Compiler
from acceptance.tables.engines.answers import first_row
from acceptance.tables.engines.protocol import Unreadable
from acceptance.tables.files import File
from acceptance.tables.hashes import Hasher
from acceptance.tables.joins import described_key
from acceptance.tables.kept_columns import LINES_A_PIECE, KeptColumn, described_place, place_in
from acceptance.tables.parts import PIECE, Field, Layout, Part, Piece, Type, Wanted
from acceptance.tables.row_queries import RowQueries
from acceptance.tables.run import Run
from acceptance.tables.scan import laid_out
from acceptance.tables.scan_plan import FILE, ScanPlan
from acceptance.tables.source import Source
from acceptance.words import counted, joined

_TYPES: dict[str, Type] = {"truth": "truth", "number": "double"}
_WHOLE_FROM = "1e12"  # from here on a number is summed as it is, since fixed point could overflow


class _Groups(NamedTuple):
    """The groups, as a table in the engine."""

    table: str
    rows: RowQueries  # what was grouped
    fields: dict[Column, Field]  # the keys, the aggregates and the columns that were to carry over
    varying: dict[Column, str]  # of the last, those that do not, with the test for the groups that show it


def aggregated_term(aggregate: Call) -> Term:
    """What an aggregate reads from each row. Not for `count()`, which reads nothing."""
    return Term(aggregate.args[0], "truth" if aggregate.op in ("count", "any", "all") else "count")


class GroupedSource(Source):
    def __init__(self, data_set: NamedDataSet, run: Run, origin: ScanPlan, hasher: Hasher) -> None:
        super().__init__(data_set, run, origin.engine, hasher)
        self.origin = origin
        self.keys = list(dict.fromkeys(map(Column, self.data.group_by or ())))
        self.defined = {Column(name): node for name, node in defined_columns(self.data).items()}
        self.aggregates = aggregates(*self.defined.values())
        self.ungrouped = [part for node in self.defined.values() for part in ungrouped_parts(node)]
        self._groups: dict[tuple[frozenset[Column], bool], _Groups] = {}
        self._latest: _Groups | None = None

    def _find(self, data_set: NamedDataSet, run: Run) -> list[File]:
        if self.name in run.data:
            raise InputError(
                f"the data set '{self.name}' is derived from '{self.data.origin}', so no table can stand in "
                f"for it. Give the table for '{self.data.origin}'."
            )
        return []

    def own_pieces(self, wanted: Wanted, *, careful: bool) -> list[Piece]:
        required = [*(c for c in wanted.required if c not in self.defined), *columns(*self.ungrouped)]
        optional = [column for column in wanted.optional if column not in self.defined]
        careful = careful or self.origin.source.needed_care
        asked = frozenset([*self.keys, *required, *optional])
        if (asked, careful) not in self._groups:
            self._groups[asked, careful] = self._grouped(required, optional, careful)
        groups = self._latest = self._groups[asked, careful]
        for column in required:
            if column in groups.varying:
                raise self._varies(groups, column)
        layout = self._layout(groups)
        return [Piece(p.name, p.location, layout, spare_lines=p.spare_lines) for p in groups.rows.pieces]

    def _grouped(self, required: list[Column], optional: list[Column], careful: bool) -> _Groups:
        plan, where = self.origin.afresh(), self.origin.data.where
        plan.require([*self.keys, *required, *columns(*self.aggregates)])
        plan.require(columns(parse_expression(where)) if where else ())
        for column in optional:
            plan.look_for(column)
        rows = laid_out(plan, careful)
        others = dict.fromkeys([*required, *filter(rows.has, optional)])
        keys = [KeptColumn(rows, column, f"k{n}") for n, column in enumerate(self.keys)]
        carried = [KeptColumn(rows, c, f"c{n}") for n, c in enumerate(others) if c not in self.keys]
        try:
            with rows.each_line(lambda compiler: list(self._selected(compiler, [*keys, *carried]))) as read:
                placed = sql.subquery(["*", f"{place_in(rows)} AS place"], read, where="kept")
                may_vary = any(each.column not in required for each in carried)
                table = None if may_vary else self._by_cells(rows, placed, keys, carried)
                varying: dict[Column, str] = {}
                if table is None:
                    table, varying = self._by_identity(rows, placed, keys, carried)
        except Unreadable:
            if careful:
                raise
            return self._grouped(required, optional, careful=True)
        fields = {each.column: each.field for each in (*keys, *carried)}
        for n, aggregate in enumerate(self.aggregates):
            fields[_stand_in(n)] = Field(f"a{n}", _TYPES[kind(aggregate)])
        return _Groups(table, rows, fields, varying)

    def _selected(self, compiler: Compiler, kept: list[KeptColumn]) -> Iterator[str]:
        where = self.origin.data.where
        yield from (each.selected(compiler) for each in kept)
        is_kept = compiler.value(parse_expression(where), "truth").sql if where else "TRUE"
        yield f"{sql.is_not_false(is_kept)} AS kept"
        for n, aggregate in enumerate(self.aggregates):
            if aggregate.args:
                yield f"{compiled(aggregated_term(aggregate), compiler)} AS a{n}"

    def _aggregated(self, rows: RowQueries) -> list[str]:
        places = ["MIN(place) AS first_place"]
        if len(rows.pieces) > 1:
            places.append("MAX(piece) AS last_piece")
        return places + [f"{_aggregate(each, f'a{n}')} AS a{n}" for n, each in enumerate(self.aggregates)]

    def _by_cells(
        self, rows: RowQueries, read: str, keys: list[KeptColumn], carried: list[KeptColumn]
    ) -> str | None:
        """The groups, if the rows of each write its keys and the columns that carry over in just one way.

        That is the usual case, and it spares every row the folding of its text.
        """
        names = [each.name for each in (*keys, *carried)]
        table = self.engine.store(sql.select(self._aggregated(rows), read, by=names), self.name)
        identities = [key.identity for key in keys]
        split = f"SELECT 1 FROM {table} GROUP BY {', '.join(identities)} HAVING COUNT(*) > 1 LIMIT 1"
        if identities != names and self.engine.rows(split):
            self.engine.drop(table)
            return None
        return table

    def _by_identity(
        self, rows: RowQueries, read: str, keys: list[KeptColumn], carried: list[KeptColumn]
    ) -> tuple[str, dict[Column, str]]:
        """The groups, and for each column that does not carry over, the test for the groups that show it."""
        identified = sql.subquery(["*", *(f"{c.identity} AS {c.name}_id" for c in (*keys, *carried))], read)
        listed = [*self._aggregated(rows), *(f"MIN({c.name}) AS {c.name}" for c in (*keys, *carried))]
        tests = {each.column: f"{each.name}_varies" for each in carried}
        for each in carried:
            value = f"{each.name}_id"
            varies = f"COUNT({value}) > 0 AND (COUNT({value}) < COUNT(*) OR MIN({value}) <> MAX({value}))"
            listed.append(f"{varies} AS {tests[each.column]}")
        by = [f"{key.name}_id" for key in keys]
        table = self.engine.store(sql.select(listed, identified, by=by), self.name)
        totals = [sql.count_if(test) for test in tests.values()]
        counts = self.engine.rows(sql.select(totals, table))[0] if tests else ()
        return table, {column: tests[column] for column, count in zip(tests, counts, strict=True) if count}

    def _layout(self, groups: _Groups) -> Layout:
        """How to read the groups, with the expressions under `columns` computed from the aggregates."""
        fields = {column: field for column, field in groups.fields.items() if column not in groups.varying}
        stored = tuple((column.key, field) for column, field in fields.items())
        layout = Layout("frame", (), stored, checked=True)
        compiler = Compiler(
            Part(layout, (Piece(self.name, groups.table, layout),)), (groups.table, "0"), DataSet()
        )
        place, line = compiler.stored("first_place"), compiler.stored(f"first_place % {LINES_A_PIECE}")
        listed = [
            f"CAST(({place} - {line}) / {LINES_A_PIECE} AS INTEGER) AS {PIECE}",
            f"{line} AS first_line",
        ]
        for n in range(len(self.aggregates)):
            del fields[_stand_in(n)]
        listed += [f"{compiler.stored(field.sql)} AS {field.sql}" for field in fields.values()]
        for n, (column, node) in enumerate(self.defined.items()):
            way = kind(node) if kind(node) in _TYPES else "raw"
            listed.append(f"{compiler.value(self._on_aggregates(node), way).sql} AS d{n}")
            copied = next(
                (fields[each] for each in columns(node) if way == "raw" and each in fields), Field("")
            )
            fields[column] = Field(f"d{n}", _TYPES.get(way, "text"), copied.decimal, copied.dates)
        return Layout(
            groups.rows.parts[0].layout.format,
            tuple(column.name for column in fields),
            tuple((column.key, field) for column, field in fields.items()),
            checked=True,
            line="first_line",
            table=f"({compiler.query(listed)})",
        )

    def _on_aggregates(self, node: Node) -> Node:
        if node in self.aggregates:
            return _stand_in(self.aggregates.index(node))
        return call(node.op, *map(self._on_aggregates, node.args)) if isinstance(node, Call) else node

    def _first(self, groups: _Groups, test: str, *more: str) -> tuple[int, str, str, list[int]] | None:
        """How many groups meet a test, and the place, the keys and further values of the first."""
        keys = [groups.fields[key].sql for key in self.keys]
        query = sql.select(["COUNT(*) OVER ()", "first_place", *keys, *more], groups.table, where=test)
        if (row := first_row(self.engine, query, ["first_place", *keys])) is None:
            return None
        count, place, *values = row
        key = f"{self._key_names} = {described_key(self.keys, values[: len(keys)])}"
        return count, described_place(groups.rows, place), key, values[len(keys) :]

    @property
    def _key_names(self) -> str:
        return joined([key.name for key in self.keys])

    def _varies(self, groups: _Groups, column: Column) -> InputError:
        first = self._first(groups, groups.varying[column])
        assert first is not None
        count, place, key, _ = first
        return InputError(
            f"{place}: '{column.name}' differs between the rows of {key}, so it does not carry over to "
            f"'{self.name}'. It differs within {counted(count, 'group')}.\n  Aggregate it under 'columns' "
            "with count, sum, min, max, mean, any or all, or add it to 'group_by'."
        )

    @property
    def doubts(self) -> Sequence[Doubt]:
        """A `key` that holds the group's columns shows that they do not start again in each file."""
        groups, key = self._latest, set(map(Column, self.origin.data.key or ()))
        if groups is None or len(groups.rows.pieces) < 2 or (set(self.keys) <= key and FILE not in key):
            return ()
        first = self._first(
            groups, f"first_place < CAST(last_piece AS BIGINT) * {LINES_A_PIECE}", "last_piece"
        )
        if first is None:
            return ()
        count, place, shared, (last,) = first
        message = (
            f"'{self.name}' has {counted(count, 'group')} with rows from several files, such as {shared}, "
            f"at {place} and in {self.shown(groups.rows.pieces[last])}. If the ids start again in each file, "
            "add _file to 'group_by', since one could hide the failure of another. If they do not, give "
            f"'{self.origin.name}' a 'key' that includes them."
        )
        return [Doubt("shared-ids", message)]

    def stored_keys(self) -> tuple[str, list[Field]]:
        """Once it has been scanned, the table of its groups and the columns of `group_by` there."""
        assert self._latest is not None
        return self._latest.table, [self._latest.fields[key] for key in self.keys]

    def shown(self, piece: Piece) -> str:
        return self.origin.source.shown(piece)

    def identified_by(self, rows: int) -> str:
        return f"{counted(rows, 'group')} of '{self.origin.name}', by {self._key_names}"


def _stand_in(n: int) -> Column:
    """The column that takes the place of the nth aggregate in an expression."""
    return Column(f"(aggregate {n})")


def _aggregate(aggregate: Call, value: str) -> str:
    """Fractions are summed in fixed point, so that no result depends on the order of the rows."""
    if not aggregate.args:
        return "CAST(COUNT(*) AS DOUBLE)"
    is_whole = f"{value} = floor({value}) OR abs({value}) >= {_WHOLE_FROM}"
    total = f"SUM({value})"
    if kind(aggregate.args[0]) != "truth":
        fraction = sql.fixed(sql.when(f"NOT ({is_whole})", value))
        total = f"(SUM({sql.when(is_whole, value)}) + {sql.total(fraction)})"
    forms = {
        "count": sql.count_if(value),
        "sum": total,
        "mean": f"{total} / COUNT(*)",
        "min": f"MIN({value})",
        "max": f"MAX({value})",
        "any": f"MAX({value})",
        "all": f"MIN({value})",
    }
    return f"CASE WHEN COUNT({value}) = COUNT(*) THEN {forms[aggregate.op]} END"
