"""Queries that read a data set's files: for the scan, and again afterwards to name rows in a message."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from acceptance.errors import InternalError
from acceptance.spec.expressions.tree import Column, Node
from acceptance.tables import cells, sql
from acceptance.tables.atoms import Atom, Term, compiled
from acceptance.tables.compiler import Compiler
from acceptance.tables.engines.protocol import Row
from acceptance.tables.parts import Layout, Part, Piece, Wanted
from acceptance.tables.scan_plan import Atoms, Mend, Role
from acceptance.tables.source import Source

Extra = Callable[[Compiler], Sequence[str]]
_FIRST_ROWS = 300_000


class Located(NamedTuple):
    piece: Piece
    line: int
    values: Row
    compiler: Compiler


@dataclass(frozen=True, eq=False)
class RowQueries(Atoms):
    """A plan's atoms, on files whose layouts are known."""

    source: Source
    atoms: Mapping[tuple[Role, Atom], str]
    mends: Sequence[Mend]
    parts: Sequence[Part]
    wanted: Wanted
    integer_ids: frozenset[str]  # the ids that every file stores as integers, which need no folding
    careful: bool  # whether the files were read with care, and not in place
    cased_keys: bool  # whether keys that differ in letter case are different keys
    # Whether the key `untidy` marks the lines that may be no rows. Only the first reading needs that.
    marks_untidy: bool = field(default=False, kw_only=True)

    def _name(self, role: Role, atom: Atom) -> str:
        if (role, atom) not in self.atoms:
            raise InternalError(f"a value of '{self.name}' is needed that its scan was not asked for.")
        return self.atoms[role, atom]

    def is_native(self, identifier: str) -> bool:
        """Whether the id is an integer, and not text."""
        return identifier in self.integer_ids

    def has(self, column: Column) -> bool:
        return all(column.key in self.compiler(part).fields for part in self.parts)

    def compiler(self, part: Part) -> Compiler:
        return Compiler(part, self.engine.source(part), self.data)

    def query(self, compiler: Compiler, more: Iterable[str] = ()) -> str:
        selected = [
            f"{self._compiled(name, atom, compiler)} AS {name}" for (_, atom), name in self.atoms.items()
        ]
        for mend in self.mends:
            tests = {old: test for old, _, test in compiler.mended(Column(mend.column))}
            applies = compiler.blank(Column(mend.column)) if mend.old is None else tests[mend.old]
            selected.append(f"{applies} AS {mend.key}")
        untidy = compiler.untidy(self.wanted.required) if self.marks_untidy else "FALSE"
        return compiler.query([*selected, f"{untidy} AS untidy", *more])

    @property
    def pieces(self) -> list[Piece]:
        """In the order in which the column `piece` numbers them."""
        return [piece for part in self.parts for piece in part.pieces]

    def each_row(self, extra: Extra = lambda _: ()) -> str:
        """Every row of every part, with its atoms, the number of its `piece`, and the columns of `extra`."""
        return sql.union(self._by_part(extra))

    @contextmanager
    def each_line(self, extra: Extra = lambda _: ()) -> Iterator[str]:
        """As `each_row`, with each row's `line`.

        Numbering a text file's lines would leave one thread to read it, so its rows are stored first.
        """

        def with_line(compiler: Compiler) -> Sequence[str]:
            line = [] if _is_unnumbered(compiler.part) else [f"{compiler.line} AS line"]
            return [*extra(compiler), *line]

        with ExitStack() as stored:
            queries = []
            for part, query in zip(self.parts, self._by_part(with_line), strict=True):
                if _is_unnumbered(part):
                    table = self.engine.store(query, self.name)
                    stored.callback(self.engine.drop, table)
                    query = f"SELECT *, {Layout.line} AS line FROM {table}"
                queries.append(query)
            yield sql.union(queries)

    def _by_part(self, extra: Extra) -> Iterator[str]:
        before = 0
        for part in self.parts:
            compiler = self.compiler(part)
            within = compiler.stored(compiler.piece) if part.pieces[1:] else "0"
            yield self.query(compiler, [f"CAST({within} AS INTEGER) + {before} AS piece", *extra(compiler)])
            before += len(part.pieces)

    @property
    def starts(self) -> list[int]:
        """For each piece, what turns the engine's row number into a line of the file."""
        return [start for part in self.parts for start in self._starts(part)[: len(part.pieces)]]

    def place(self, piece: int, line: int) -> str:
        """Such as `run.csv:12`, for a row that the engine numbered as `Layout.line` does."""
        named = self.pieces[piece]
        return f"{self.source.shown(named)}:{named.line_in_file(line + self.starts[piece])}"

    def _compiled(self, name: str, atom: Atom, compiler: Compiler) -> str:
        if name in self.integer_ids and isinstance(atom, Term) and isinstance(atom.node, Column):
            return compiler.field(atom.node).sql
        return compiled(atom, compiler)

    def with_ids(self, source: str, more: str, *roles: Role) -> str:
        """Selects the atoms of a source, with the ids folded. That costs least once the rows are grouped."""
        ids = set(self.names("cluster", "id")) - self.integer_ids
        cased = self.names("id") if self.cased_keys else ()

        def selected(name: str) -> str:
            if name not in ids:
                return name
            return f"{cells.plain(f'trim({name})') if name in cased else cells.as_id(name)} AS {name}"

        return sql.select([*map(selected, self.names("key", "amount", "cluster", *roles)), more], source)

    def locate(
        self,
        test: str,
        limit: int | None,
        values: Sequence[str] = (),
        extra: Extra = lambda _: (),
        *,
        joins: bool = False,
    ) -> Iterator[Located]:
        """Read the files again, up to the first rows that meet a test on the atoms.

        Each comes with `values`, which are SQL on the atoms, and then those of `extra`. Say if the test
        `joins` another table, since that may disturb the order of the rows.
        """
        for part in self.parts:
            compiler, starts = self.compiler(part), self._starts(part)
            search = partial(self._search, compiler, test, values, extra)
            for index, line, *further in self._in_order(compiler, search, limit, joins):
                piece = part.pieces[index]
                yield Located(piece, piece.line_in_file(line + starts[index]), tuple(further), compiler)
                if limit:
                    limit -= 1
            if limit == 0:
                return

    def _in_order(
        self, compiler: Compiler, search: Callable[[], str], limit: int | None, joins: bool
    ) -> Iterable[Row]:
        """The first rows of a search in one part. They are sorted only if the engine may reorder them."""
        part, layout = compiler.part, compiler.part.layout
        # Several files are read side by side, unless their lines are being counted.
        in_turn = self.engine.keeps_order and not layout.table and (not part.pieces[1:] or is_lines(part))
        order = "" if in_turn and not (joins or layout.joins) else " ORDER BY x0, x1"
        ending = order + ("" if limit is None else f" LIMIT {limit}")
        if layout.joins and in_turn and limit:
            # Sorting reads every row, so the first ones are tried alone.
            compiler.first_rows = _FIRST_ROWS
            first = self.engine.rows(search() + ending)
            compiler.first_rows = None
            if len(first) == limit:
                return first
        return self.engine.stream(search() + ending)

    def _search(self, compiler: Compiler, test: str, values: Sequence[str], extra: Extra) -> str:
        """The rows of one part that meet a test, each with its piece as `x0` and its line as `x1`."""
        added = [compiler.stored(compiler.piece), compiler.line, *extra(compiler)]
        names = [f"x{n}" for n in range(len(added))]
        read = self.query(compiler, (f"{text} AS {name}" for text, name in zip(added, names, strict=True)))
        source = self.with_ids(f"({read})", ", ".join([*names, "1 AS n"]), "detail", "id")
        if is_lines(compiler.part):  # no test spares parsing a line, so the engine need not try to move it
            source += " OFFSET 0"
        return sql.select([*names[:2], *values, *names[2:]], f"({source})", where=test)

    def _starts(self, part: Part) -> list[int]:
        """For each piece, what turns the engine's row number into a line of the file."""
        if not is_lines(part):
            return [0] * len(part.pieces)
        before = accumulate(map(self.source.lines_of_rows, part.pieces), initial=0)
        return [part.layout.skip - rows for rows in before]

    def commonest(self, node: Node, most: int) -> list[str]:
        """Read the files again, for the values that a message is to list."""
        compilers = map(self.compiler, self.parts)
        read = sql.union(c.query([f"{c.value(node, 'raw').sql} AS v"]) for c in compilers)
        query = sql.select([], read, where="v IS NOT NULL", by=["v"])
        return [
            value.strip() for (value,) in self.engine.rows(f"{query} ORDER BY COUNT(*) DESC, v LIMIT {most}")
        ]


def is_lines(part: Part | Piece) -> bool:
    """Whether it is text that is read in place, on the assumption of one row a line."""
    return part.layout.format in ("delimited", "json") and not part.layout.checked


def _is_unnumbered(part: Part) -> bool:
    """Whether its lines have to be counted as they are read. A join numbers them before it moves any."""
    return is_lines(part) and part.layout.line == Layout.line
