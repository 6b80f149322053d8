"""A data set, reduced in one pass to sums over the rows that no requirement tells apart."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from acceptance.errors import InputError
from acceptance.spec.expressions.tree import Column
from acceptance.tables import sql
from acceptance.tables.atoms import Atom, Term, compiled
from acceptance.tables.engines.protocol import Unreadable
from acceptance.tables.parts import Field, Part, grouped
from acceptance.tables.row_queries import RowQueries, is_lines
from acceptance.tables.scan_plan import ScanPlan
from acceptance.words import fold


@dataclass(frozen=True, eq=False)
class Scan(RowQueries):
    """Up to three tables in the engine. Each has the plan's atoms, and the number of rows in `n`."""

    rows: str  # one for each row; empty unless a detail or a row's id was planned
    cells: str  # grouped by the keys and the clusters
    summary: str  # grouped by the keys alone
    size: int

    def over(self, rows: str) -> "Scan":
        """A scan with the same atoms, whose three tables are all this query."""
        return replace(self, rows=rows, cells=rows, summary=rows)

    def rows_with(self, atom: Atom, name: str) -> str:
        """The rows, with one more value. Unless that was asked for as a detail, the files are read again."""
        if self.rows and (detail := self.atoms.get(("detail", atom)) or self.atoms.get(("pile", atom))):
            return f"({sql.select(['*', f'{detail} AS {name}'], self.rows)})"
        compilers = map(self.compiler, self.parts)
        read = " UNION ALL ".join(self.query(c, [f"{compiled(atom, c)} AS {name}"]) for c in compilers)
        return self.engine.store(self.with_ids(f"({read})", f"{name}, 1 AS n", "detail", "id"))

    def count(self, tests: Sequence[str]) -> list[int]:
        """For each test on the keys, the number of rows that meet it."""
        return [int(total) for total in self.totals([sql.when(test, "n") for test in tests])]

    def totals(self, values: Sequence[str]) -> list[float]:
        if not values:
            return []
        (found,) = self.engine.rows(sql.select(map(sql.total, values), self.summary))
        return [total or 0.0 for total in found]


def scan(plan: ScanPlan, *, careful: bool = False) -> Scan:
    """Read the files where they are. If anything casts doubt on that, read them again with care."""
    files = _laid_out(plan, careful)
    try:
        found = _reduced(files)
    except Unreadable as error:
        if not careful:
            return scan(plan, careful=True)
        where = files.parts[0].pieces[0].name if len(plan.source.files) < 2 else f"'{plan.name}'"
        raise InputError(f"{where}: cannot be read ({error}). Write or copy it again.") from None
    if careful or _is_tidy(found):
        return found
    for stored in {found.rows, found.cells, found.summary} - {""}:
        plan.engine.drop(stored)
    return scan(plan, careful=True)


def _laid_out(plan: ScanPlan, careful: bool) -> RowQueries:
    """The column of a marker has to be read too. Where each row is one trial, few markers matter."""
    pieces, is_counted = plan.source.pieces(plan.wanted(), careful=careful), bool(plan.names("amount"))
    markers = {m: p for p in reversed(pieces) for m in p.markers if is_counted or m.stands_alone}
    wanted = plan.wanted(sorted({Column(marker.column) for marker in markers}, key=lambda column: column.key))
    parts = grouped(pieces if wanted == plan.wanted() else plan.source.pieces(wanted, careful=careful))
    ids = plan.names("cluster", "id")
    integers = (
        name for (_, atom), name in plan.atoms.items() if name in ids and _is_integer(atom, plan, parts)
    )
    return RowQueries(plan.source, dict(plan.atoms), plan.mends, parts, markers, frozenset(integers), careful)


def _is_integer(atom: Atom, plan: ScanPlan, parts: Sequence[Part]) -> bool:
    if not isinstance(atom, Term) or not isinstance(atom.node, Column):
        return False
    key = atom.node.key
    found = (dict(part.layout.fields).get(key, Field("")) for part in parts)
    return all(f.type == "integer" for f in found) and key not in (fold(m.column) for m in plan.mends)


def _reduced(files: RowQueries) -> Scan:
    engine, keys, clusters = files.engine, files.names("key"), files.names("cluster")
    sums = [f"SUM({name}) AS {name}" for name in files.names("amount")]
    gathered = [*sums, *(f"list({name}) AS {name}" for name in files.names("pile")), "COUNT(*) AS n"]
    read = f"({' UNION ALL '.join(files.query(files.compiler(part)) for part in files.parts)})"
    if files.names("detail", "id"):
        rows = engine.store(files.with_ids(read, "1 AS n", "detail", "pile", "id"), files.name)
        cells = engine.store(sql.select(gathered, rows, by=keys + clusters))
    else:
        reduced = sql.select(gathered, read, by=keys + clusters)
        rows, cells = "", engine.store(files.with_ids(f"({reduced})", "n", "pile"), files.name)
    summed = sql.select([*sums, "CAST(SUM(n) AS BIGINT) AS n"], cells, by=keys)
    summary = engine.store(summed) if clusters else cells
    ((size,),) = engine.rows(sql.select([sql.total("n")], summary))
    return Scan(**vars(files), rows=rows, cells=cells, summary=summary, size=int(size or 0))


def _is_tidy(found: Scan) -> bool:
    """Whether every line was one row.

    A count of the lines shows up blank ones, line breaks and stray quotes.
    """
    if found.count(["untidy"]) != [0]:
        return False
    if not any(map(is_lines, found.parts)):
        return True
    counted = [part for part in found.parts if not is_lines(part)]
    others = (found.engine.rows(found.compiler(part).query(["COUNT(*)"]))[0][0] for part in counted)
    lines = (found.source.lines_of_rows(p) for part in found.parts if is_lines(part) for p in part.pieces)
    return bool(found.size == sum(others) + sum(lines))
