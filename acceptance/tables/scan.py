"""A data set, reduced in one pass to sums over the rows that no requirement tells apart."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from acceptance.errors import InputError
from acceptance.spec.expressions.tree import Column
from acceptance.tables import sql
from acceptance.tables.atoms import Atom, Term, compiled
from acceptance.tables.compiler import Compiler
from acceptance.tables.engines.protocol import Unreadable
from acceptance.tables.parts import Field, Part, Piece, Wanted, grouped
from acceptance.tables.readers.spare_lines import looks_untidy
from acceptance.tables.row_queries import RowQueries, is_lines
from acceptance.tables.scan_plan import FILE, ScanPlan
from acceptance.tables.source import PieceReader, Source
from acceptance.words import fold

SAMPLED = 256  # one row in this many keeps its fingerprint. Equal rows are kept or passed over together
SMALL = 50_000  # rows. The audits read a table of this size again without first looking for a reason to


class PieceSummary(NamedTuple):
    """What the audits know of a file or sheet without reading it again."""

    rows: int = 0
    fingerprint: int = 0  # of the columns that were read, in any order of the rows. It depends on their types
    largest_share: float = 0.0  # the largest share of a count or an exposure that one row holds


@dataclass(frozen=True, eq=False)
class Scan(RowQueries):
    """Up to three tables in the engine. Each has the plan's atoms, and the number of rows in `n`."""

    rows: str  # one for each row; empty unless a detail or a row's id was planned
    cells: str  # grouped by the keys, the clusters and the `piece`, with a list of `sampled` fingerprints
    summary: str  # grouped by the keys alone
    size: int

    @cached_property
    def piece_summaries(self) -> list[PieceSummary]:
        shares = (f"MAX(most_{a}) / NULLIF({sql.total(a)}, 0)" for a in self.names("amount"))
        query = sql.select(["SUM(n)", "SUM(fingerprint)", *shares], self.cells, by=["piece"])
        summaries = {
            piece: PieceSummary(int(rows), int(fingerprint), max(filter(None, shares), default=0.0))
            for piece, rows, fingerprint, *shares in self.engine.rows(query)
        }
        return [summaries.get(piece, PieceSummary()) for piece in range(len(self.pieces))]

    @cached_property
    def numbered(self) -> str:
        """Read the files again, for the keys and amounts of each row with its `piece` and its `line`."""
        with self.each_line() as read:
            return self.engine.store(
                sql.select([*self.names("key", "amount"), "piece", "line", "1 AS n"], read)
            )

    def share_of_repeats(self) -> float:
        """Of the sampled rows, the share that repeat another in all that was read."""
        sample = sql.subquery([*self.names("key", "cluster"), "unnest(sampled) AS value"], self.cells)
        copies = sql.subquery(["COUNT(*) AS n"], sample, by=[*self.names("key", "cluster"), "value"])
        ((rows, distinct),) = self.engine.rows(sql.select(["SUM(n)", "COUNT(*)"], copies))
        return float(1 - distinct / rows) if rows else 1.0  # without a sample, there are few distinct rows

    def regrouped(self, plan: ScanPlan, first: int | None = None) -> "Scan":
        """Read the rows again, or the `first` of them, for the summary of another plan's keys."""
        files = replace(self, atoms=dict(plan.atoms), mends=plan.mends)
        rows = f"(SELECT * FROM {files.each_row()} LIMIT {first})" if first else files.each_row()
        return files.over(self.engine.store(sql.select(["COUNT(*) AS n"], rows, by=files.names("key"))))

    def over(self, rows: str) -> "Scan":
        """A scan with the same atoms, whose three tables are all this query."""
        return replace(self, rows=rows, cells=rows, summary=rows)

    def rows_with(self, atom: Atom, name: str) -> str:
        """The rows, with one more value. Unless that was asked for as a detail, the files are read again."""
        if self.rows and (detail := self.atoms.get(("detail", atom)) or self.atoms.get(("pile", atom))):
            return sql.subquery(["*", f"{detail} AS {name}"], self.rows)
        compilers = map(self.compiler, self.parts)
        read = sql.union(self.query(c, [f"{compiled(atom, c)} AS {name}"]) for c in compilers)
        return self.engine.store(self.with_ids(read, f"{name}, 1 AS n", "detail", "id"))

    def count(self, tests: Sequence[str]) -> list[int]:
        """For each test on the keys, the number of rows that meet it."""
        return [int(total) for total in self.totals([sql.when(test, "n") for test in tests])]

    def count_where(self, test: str) -> int:
        return int(self.total(sql.when(test, "n")))

    def total(self, value: str) -> float:
        return self.totals([value])[0]

    def totals(self, values: Sequence[str]) -> list[float]:
        """The sum of each value over the summary. The sums are kept, since many requirements share them."""
        known = self._known_totals
        if new := [value for value in dict.fromkeys(values) if value not in known]:
            (totals,) = self.engine.rows(sql.select(map(sql.total, new), self.summary))
            known |= {value: total or 0.0 for value, total in zip(new, totals, strict=True)}
        return [known[value] for value in values]

    @cached_property
    def _known_totals(self) -> dict[str, float]:
        return {}


def scan(plan: ScanPlan, *, careful: bool = False, cased_keys: bool = False) -> Scan:
    """Read the files where they are. If anything casts doubt on that, read them again with care."""
    if not careful and (in_place := _in_place(plan, cased_keys)):
        return in_place
    files = laid_out(plan, careful=True, cased_keys=cased_keys)
    try:
        return _reduced(files)
    except Unreadable as error:
        where = files.parts[0].pieces[0].name if len(plan.source.files) < 2 else f"'{plan.name}'"
        raise InputError(f"{where}: cannot be read ({error}). Write or copy it again.") from None


def _in_place(plan: ScanPlan, cased_keys: bool) -> Scan | None:
    """The scan, if every line is accounted for. A count of the lines shows up lost rows and stray quotes."""
    files = laid_out(plan, careful=False, cased_keys=cased_keys)
    texts = list(filter(_is_csv, files.pieces))
    strict = None if any(map(_needs_a_look, texts)) else _tried(files)
    if _has_just_the_rows(strict):
        return strict
    if texts:
        return _around_spare_lines(plan, files, strict)
    _drop(strict)
    return None


def _needs_a_look(piece: Piece) -> bool:
    """A copy from another encoding counts too: it has been read through once, so a look costs little."""
    return piece.location != piece.name or looks_untidy(piece.text)


def _around_spare_lines(plan: ScanPlan, files: RowQueries, strict: Scan | None) -> Scan | None:
    """The scan, if a look at the bytes finds that the lines which are no rows are all harmless.

    Where the strict reader gave nothing, the lenient one reads the files during that look.
    """

    def record_spare_lines() -> bool:
        return all(plan.source.find_spare_lines(piece) for piece in files.pieces if _is_csv(piece))

    with ThreadPoolExecutor(1) as beside:
        are_harmless = beside.submit(record_spare_lines)
        first = strict or _tried(replace(files, parts=list(map(_taken_to_be_even, files.parts))))
    if not (first and are_harmless.result()):
        _drop(first)
        return None
    known = laid_out(plan, careful=False, cased_keys=files.cased_keys)
    first = replace(first, parts=known.parts)
    if not any(part.layout.has_fillers for part in known.parts) and _has_just_the_rows(first):
        return first
    _drop(first)  # it took fillers for rows, or the strict reader tripped without an error
    second = _tried(known)
    if _has_just_the_rows(second):
        return second
    _drop(second)
    return None


def _is_csv(each: Part | Piece) -> bool:
    return is_lines(each) and each.layout.format == "delimited"


def _taken_to_be_even(part: Part) -> Part:
    return replace(part, layout=replace(part.layout, is_even=True)) if _is_csv(part) else part


def _tried(files: RowQueries) -> Scan | None:
    try:
        return _reduced(files)
    except Unreadable:
        return None


def _drop(read: Scan | None) -> None:
    if read:
        for stored in {read.rows, read.cells, read.summary} - {""}:
            read.engine.drop(stored)


def parts_of(source: Source, wanted: Wanted, careful: bool, read: PieceReader | None = None) -> list[Part]:
    """A source's pieces in parts. Each piece gets the column `_file` as if a folder's name supplied it."""
    pieces = (read or source.pieces)(wanted, careful=careful)
    if FILE in wanted.optional:
        pieces = [replace(p, folders=(*p.folders, (FILE.key, source.shown(p)))) for p in pieces]
    return grouped(pieces)


def laid_out(plan: ScanPlan, careful: bool, cased_keys: bool = False) -> RowQueries:
    """The plan's queries, before any has run."""
    wanted = plan.wanted()
    parts = parts_of(plan.source, wanted, careful)
    ids = plan.names("cluster", "id")
    integers = (
        name for (_, atom), name in plan.atoms.items() if name in ids and _is_integer(atom, plan, parts)
    )
    return RowQueries(
        plan.source, dict(plan.atoms), plan.mends, parts, wanted, frozenset(integers), careful, cased_keys
    )


def _is_integer(atom: Atom, plan: ScanPlan, parts: Sequence[Part]) -> bool:
    if not isinstance(atom, Term) or not isinstance(atom.node, Column):
        return False
    key = atom.node.key
    fields = (dict(part.layout.fields).get(key, Field("")) for part in parts)
    return all(f.type == "integer" for f in fields) and key not in (fold(m.column) for m in plan.mends)


def _reduced(files: RowQueries) -> Scan:
    """Runs the one query that reads the files, and sums its result up."""
    engine, keys, clusters = files.engine, files.names("key"), files.names("cluster")
    most = [f"most_{name}" for name in files.names("amount")]
    gathered = [
        *files.sums,
        *(f"MAX({name}) AS most_{name}" for name in files.names("amount")),
        *(f"list({name}) AS {name}" for name in files.names("pile")),
        "list(sampled) FILTER (WHERE sampled IS NOT NULL) AS sampled",
        "SUM(fingerprint) AS fingerprint",
        "COUNT(*) AS n",
    ]
    read = replace(files, marks_untidy=True).each_row(lambda compiler: _fingerprints(compiler, files))
    by, audited = [*keys, *clusters, "piece"], "piece, sampled, fingerprint"
    if files.names("detail", "id"):
        rows = engine.store(files.with_ids(read, f"{audited}, 1 AS n", "detail", "pile", "id"), files.name)
        cells = engine.store(sql.select(gathered, rows, by=by))
    else:
        reduced, kept = sql.select(gathered, read, by=by), ", ".join([audited, *most, "n"])
        rows, cells = "", engine.store(files.with_ids(f"({reduced})", kept, "pile"), files.name)
    summary = engine.store(sql.select([*files.sums, "CAST(SUM(n) AS BIGINT) AS n"], cells, by=keys))
    ((size,),) = engine.rows(sql.select([sql.total("n")], summary))
    return Scan(**vars(files), rows=rows, cells=cells, summary=summary, size=int(size or 0))


def _fingerprints(compiler: Compiler, files: RowQueries) -> list[str]:
    """A row's short fingerprint, which is summed to compare files, and its whole one if the row is sampled.

    Columns of a few words are left out where there are others: they are slow to hash, and are among the keys.
    """
    stored = dict(compiler.part.layout.fields)
    fields = [compiler.field(column) for column in files.wanted.required if column.key in stored]
    varied = [field for field in fields if not (field.common or (field.is_coded and field.type == "text"))]
    whole = compiler.named(sql.fingerprint(field.sql for field in varied or fields))
    return [
        f"CAST({whole if files.pieces[1:] else 0} & {2**24 - 1} AS INTEGER) AS fingerprint",
        f"CASE WHEN ({whole} & {SAMPLED - 1}) = 0 THEN {whole} END AS sampled",
    ]


def _has_just_the_rows(read: Scan | None) -> bool:
    """Whether the scan has as many rows as the text files have lines for them, and none that is untidy."""
    if read is None or read.count_where("untidy"):
        return False
    if not any(map(is_lines, read.parts)):
        return True
    counted = [part for part in read.parts if not is_lines(part)]
    others = (read.engine.rows(read.compiler(part).query(["COUNT(*)"]))[0][0] for part in counted)
    return bool(read.size == sum(others) + sum(map(read.source.lines_of_rows, filter(is_lines, read.pieces))))
