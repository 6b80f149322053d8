"""A derived data set: one row for each group of another data set's rows.

An aggregate over a group with an unknown value is unknown, where SQL would pass over that row. A group takes
the file and line of its first row. `counting/audits/groups.py` examines the rows that are grouped.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from acceptance.doubts import Doubt
from acceptance.errors import InputError
from acceptance.spec.data_sets import DataSet, NamedDataSet
from acceptance.spec.expressions.parsing import parse_expression
from acceptance.spec.expressions.tree import Call, Column, Node, aggregates, call, columns, kind
from acceptance.spec.groups import defined_columns, ungrouped_parts
from acceptance.tables import sql
from acceptance.tables.atoms import Term, compiled
from acceptance.tables.compiler import Compiler
from acceptance.tables.engines.protocol import Unreadable
from acceptance.tables.files import File
from acceptance.tables.hashes import Hasher
from acceptance.tables.joins import described_key
from acceptance.tables.kept_columns import LINES_A_PIECE, KeptColumn, described_place, place_in, selected_line
from acceptance.tables.parts import PIECE, Field, Layout, Part, Piece, Type, Wanted
from acceptance.tables.row_queries import RowQueries
from acceptance.tables.run import Run
from acceptance.tables.scan import laid_out
from acceptance.tables.scan_plan import FILE, ScanPlan
from acceptance.tables.source import Source
from acceptance.words import counted, joined

_TYPES: dict[str, Type] = {"truth": "truth", "number": "double"}
_WHOLE_FROM = "1e12"  # from here on a number is summed as it is, since fixed point could overflow


@dataclass(frozen=True)
class _Groups:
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
        for column in (column for column in required if column in groups.varying):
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
            table = self.engine.store(self._query(rows, keys, carried), self.name)
        except Unreadable:
            if careful:
                raise
            return self._grouped(required, optional, careful=True)
        tests = {each.column: f"{each.name}_varies" for each in carried}
        totals = [sql.total(sql.when(test, "1")) for test in tests.values()]
        counts = self.engine.rows(sql.select(totals, table))[0] if tests else ()
        fields = {each.column: each.field for each in (*keys, *carried)}
        for n, aggregate in enumerate(self.aggregates):
            fields[_stand_in(n)] = Field(f"a{n}", _TYPES[kind(aggregate)])
        varying = {column: test for (column, test), count in zip(tests.items(), counts, strict=True) if count}
        return _Groups(table, rows, fields, varying)

    def _query(self, rows: RowQueries, keys: list[KeptColumn], carried: list[KeptColumn]) -> str:
        where = self.origin.data.where

        def selected(compiler: Compiler) -> Iterator[str]:
            yield selected_line(compiler)
            yield from (each.selected(compiler) for each in (*keys, *carried))
            kept = compiler.value(parse_expression(where), "truth").sql if where else "TRUE"
            yield f"{sql.is_not_false(kept)} AS kept"
            for n, aggregate in enumerate(self.aggregates):
                if aggregate.args:
                    yield f"{compiled(aggregated_term(aggregate), compiler)} AS a{n}"

        identities = [f"{each.identity} AS {each.name}_id" for each in (*keys, *carried)]
        read = rows.each_row(lambda compiler: list(selected(compiler)))
        identified = sql.select(["*", f"{place_in(rows)} AS place", *identities], read, where="kept")
        listed = ["MIN(place) AS first_place"] + ["MAX(piece) AS last_piece"] * (len(rows.pieces) > 1)
        listed += [f"{_aggregate(each, f'a{n}')} AS a{n}" for n, each in enumerate(self.aggregates)]
        listed += [
            f"{f'{key.name}_id' if key.identity == key.name else f'MIN({key.name})'} AS {key.name}"
            for key in keys
        ]
        for name in (each.name for each in carried):
            varies = (
                f"COUNT({name}_id) > 0 AND (COUNT({name}_id) < COUNT(*) OR MIN({name}_id) <> MAX({name}_id))"
            )
            listed += [f"MIN({name}) AS {name}", f"{varies} AS {name}_varies"]
        by = ", ".join(f"{key.name}_id" for key in keys)
        return f"SELECT {', '.join(listed)} FROM ({identified}) GROUP BY {by}"

    def _layout(self, groups: _Groups) -> Layout:
        """With the expressions under `columns` computed from the aggregates."""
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
        for count, place, *values in self.engine.rows(
            f"{query} ORDER BY first_place, {', '.join(keys)} LIMIT 1"
        ):
            key = (
                f"{joined([key.name for key in self.keys])} = {described_key(self.keys, values[: len(keys)])}"
            )
            return count, described_place(groups.rows, place), key, values[len(keys) :]
        return None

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
        return (
            f"{counted(rows, 'group')} of '{self.origin.name}', by {joined([key.name for key in self.keys])}"
        )


def _stand_in(n: int) -> Column:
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
        "count": sql.total(sql.when(value, "1")),
        "sum": total,
        "mean": f"{total} / COUNT(*)",
        "min": f"MIN({value})",
        "max": f"MAX({value})",
        "any": f"MAX({value})",
        "all": f"MIN({value})",
    }
    return f"CASE WHEN COUNT({value}) = COUNT(*) THEN {forms[aggregate.op]} END"
