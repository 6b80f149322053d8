"""Guards against a typo that would hide every failure, in the requirement file or in the data."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from acceptance.counting.audits.searched_text import SearchedText
from acceptance.counting.axes import Axis, ConditionKey, condition_key, number_in
from acceptance.counting.selection import PlannedSelection
from acceptance.errors import InputError
from acceptance.spec import limits
from acceptance.spec.expressions.tree import Call, Column, Constant, Node, alternatives, call, columns, walk
from acceptance.spec.slices import plain
from acceptance.tables import cells, sql
from acceptance.tables.atoms import Term, formula
from acceptance.tables.faults import Fault, replacement, yaml_word
from acceptance.tables.scan import Scan
from acceptance.tables.scan_plan import ScanPlan
from acceptance.words import first_of, fold, listing, shorten, truth_in

_LISTED = 12


class _Probe(NamedTuple):
    """A value that something is compared with."""

    subject: Node
    value: str
    is_text: bool
    key: str  # true on the rows that hold it


class Spelling:
    """The texts that one selection compares cells with, and the atoms that tell whether they occur."""

    def __init__(self, plan: ScanPlan, selection: PlannedSelection, *, own_events: bool) -> None:
        measure, filters = selection.measure, [each.node for each in selection.filters]
        self._filtered = set(columns(*filters))
        read = [*measure.outcomes, *measure.others, *filters]
        read += [key.condition.reads(key.name) for key in selection.conditions.values()]
        self._searched = SearchedText(plan, read)
        self.tagged_columns = self._searched.tagged_columns
        compared = (_compared(node, numbers=own_events and node in measure.outcomes) for node in read)
        self._probes = [
            _Probe(subject, _written(c), c.kind == "text", plan.key(Term(call("=", subject, c), "truth")))
            for subject, c in dict.fromkeys(pair for pairs in compared for pair in pairs)
        ]
        self._words: dict[Column, list[_Probe]] = {}
        for probe in self._probes:
            if isinstance(probe.subject, Column) and probe.is_text:
                self._words.setdefault(probe.subject, []).append(probe)
        self._short_cells = {column: _short(plan, column, words) for column, words in self._words.items()}
        self._declared = _declared_conditions(plan, measure.outcomes)
        # The events that a log's `where` drops would vanish, while their exposure stays.
        self._declared_filters = _declared_conditions(plan, filters) if plan.data.exposure_from else []
        self._dropped = f"NOT {selection.kept}"

    def is_declared(self, column: Column) -> bool:
        """Whether the values of an outcome's column are listed under `conditions`."""
        return any(column in (Column(key.name), key.condition.reads(key.name)) for key in self._declared)

    def compared_columns(self) -> Iterator[tuple[Column, list[str], str, str]]:
        """Each column with the texts that it is compared with, its key, and the test for its other cells."""
        for column, probes in self._words.items():
            key, words = self._short_cells[column], [probe.value for probe in probes]
            yield column, words, key, f"{key} <> '' AND NOT {sql.any_of(*(probe.key for probe in probes))}"

    def refuse_absent_values(
        self, scan: Scan, place: str, exposure: "tuple[Spelling, Scan] | None" = None
    ) -> None:
        """For an event log, give the spelling of its `exposure`, which may have values that it lacks."""
        self._searched.refuse_absent(scan, place)
        if not scan.size:
            return
        counts = scan.count([probe.key for probe in self._probes])
        for probe, count in zip(self._probes, counts, strict=True):
            if count:
                continue
            if exposure and any(
                (p.subject, p.value) == (probe.subject, probe.value) for p in exposure[0]._probes
            ):
                is_sound = self._agrees_with(scan, exposure[1], probe.subject)
            else:
                is_sound = is_expected(scan, probe.subject, probe.value)
            if not is_sound:
                raise self._absence(scan, probe, place)

    def _agrees_with(self, log: Scan, exposure: Scan, subject: Node) -> bool:
        """Whether the log spells nothing in a way of its own."""
        known = {fold(plain(value)) for value in exposure.commonest(subject, limits.SLICES)}
        in_log = log.commonest(subject, limits.SLICES)
        return all(fold(plain(value)) in known or is_expected(log, subject, value) for value in in_log)

    def _absence(self, scan: Scan, probe: _Probe, place: str) -> InputError:
        column = columns(probe.subject)[0]
        seen = scan.commonest(column, _LISTED + 1)
        values = first_of(seen, _LISTED) or "none"
        declared = ", ".join(map(yaml_word, [*seen[:_LISTED], probe.value]))
        return InputError(
            f"{place}: '{column.name}' is compared with '{shorten(probe.value)}', which does not occur in "
            f"{scan.parts[0].pieces[0].name if len(scan.source.files) < 2 else repr(scan.name)}. "
            f"Its values are: {values}.\n  Mend the spelling or, if it just never happened, declare it: "
            f"add  {yaml_word(column.name)}: [{declared}]  under 'conditions' of '{scan.name}'."
        )

    def stray_values(self, scan: Scan, counted: str) -> list[Fault]:
        """Cells that go against what the requirement file declares."""
        faults = [_undeclared(key, scan, "An outcome").within(counted) for key in self._declared]
        what = "What an event log's 'where' reads"
        faults += (_undeclared(key, scan, what).within(self._dropped) for key in self._declared_filters)
        for column, words, key, unmatched in self.compared_columns():
            scope = "TRUE" if column in self._filtered else counted
            faults += (fault.within(scope) for fault in _other_notations(scan, column, words, key, unmatched))
        near_misses = [fault.within(counted) for fault in self._searched.near_misses()]
        return near_misses + faults


def _declared_conditions(plan: ScanPlan, expressions: Sequence[Node]) -> list[ConditionKey]:
    """Those that list the values of a column that the expressions read."""
    return [
        condition_key(plan, name)
        for name, c in plan.data.conditions.items()
        if c.declared
        and not c.edges
        and isinstance(c.reads(name), Column)
        and {c.reads(name), Column(name)} & {*columns(*expressions)}
    ]


def _other_notations(
    scan: Scan, column: Column, words: list[str], key: str, unmatched: str
) -> Iterator[Fault]:
    """A cell such as `2` meets the declared value `02` as a number, but is not equal to that text."""
    meant = {number_in(word): word for word in words if is_expected(scan, column, word)}
    meant.pop(None, None)
    if not meant:
        return
    for (cell,) in sorted(scan.engine.rows(sql.select([], scan.summary, where=unmatched, by=[key]))):
        word = meant.get(number_in(cell), meant.get(truth_in(fold(cell))))  # true equals 1
        if word and not is_expected(scan, column, cell):
            change = replacement(column.name, cell, yaml_word(word))
            yield Fault(
                f"{key} = {sql.text(cell)}",
                Term(column, "raw"),
                f"'{column.name}' is nearly, but not quite, '{shorten(word)}'",
                f"If it means that, add  {change}  to the data set '{scan.name}'. If not, "
                "declare it under 'conditions'.",
            )


def _short(plan: ScanPlan, column: Column, probes: list[_Probe]) -> str:
    """A longer cell is like none of the values. It is cut short, since free text would make many groups."""
    most = max(len(probe.value) for probe in probes) + 16
    template = f"CASE WHEN length({{0}}) <= {most} THEN {{0}} ELSE left(trim({{0}}), 12) || '...' END"
    return plan.key(formula(template, Term(column, "raw")))


def _undeclared(key: ConditionKey, scan: Scan, what: str) -> Fault:
    axis = Axis([(key, scan, "TRUE")])
    return Fault(
        axis.test(key, range(axis.declared, axis.empty)),
        Term(key.condition.reads(key.name), "raw"),
        f"'{key.name}' has a value other than the declared {listing(key.condition.declared)}",
        f"{what} must be one of its declared values. Declare this one too, or mend it with 'replace'.",
    )


def _compared(node: Node, *, numbers: bool) -> Iterator[tuple[Node, Constant]]:
    for part in walk(node):
        match part:
            case Call(op="=" | "!=", args=(subject, Constant(kind="text", value=str(text)) as constant)):
                if fold(text) not in cells.BLANKS or isinstance(subject, Column):
                    yield subject, constant
            case Call(op="=", args=(subject, Constant(kind="number", value=value) as constant)):
                if numbers and value not in (0, 1) and len(columns(subject)) == 1:
                    yield subject, constant


def _written(constant: Constant) -> str:
    return constant.value if isinstance(constant.value, str) else f"{constant.value:.15g}"


def is_expected(scan: Scan, subject: Node, value: str) -> bool:
    """Whether the file itself gives the value: by declaring it, or as a stand-in for others."""
    read = set(columns(subject))
    stand_ins = (choice for part in walk(subject) for choice in alternatives(part))
    given = [_written(part) for part in stand_ins if isinstance(part, Constant)]
    given += [mend.new for mend in scan.mends if Column(mend.column) in read]
    if scan.source.matched and Column("kind") in read:
        given += ["object", "detection", "image"]
    for name, condition in scan.data.conditions.items():
        if not condition.edges and {condition.reads(name), Column(name)} & read:
            given += condition.declared
    return fold(plain(value)) in (fold(plain(each)) for each in given)
