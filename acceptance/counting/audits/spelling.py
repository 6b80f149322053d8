"""Guards against a typo that would hide every failure, in the requirement file or in the data."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from acceptance.counting.axes import Axis, ConditionKey, condition_key, number_in
from acceptance.counting.selection import PlannedSelection
from acceptance.errors import InputError
from acceptance.spec import limits
from acceptance.spec.expressions.tree import Call, Column, Constant, Node, call, columns, walk
from acceptance.spec.slices import plain
from acceptance.tables import cells, sql
from acceptance.tables.atoms import Term, formula
from acceptance.tables.faults import Fault, yaml_word
from acceptance.tables.scan import Scan
from acceptance.tables.scan_plan import ScanPlan
from acceptance.words import fold, listing, shorten, truth_in

_LISTED = 12
_STRAY_MARKS = " .,;:!?*'\"‘’“”`"


@dataclass(frozen=True)
class _Probe:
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
        compared = (_compared(node, numbers=own_events and node in measure.outcomes) for node in read)
        self._probes = [
            _Probe(subject, _written(c), c.kind == "text", plan.key(Term(call("=", subject, c), "truth")))
            for subject, c in dict.fromkeys(pair for pairs in compared for pair in pairs)
        ]
        self._words: dict[Column, list[_Probe]] = {}
        for probe in self._probes:
            if isinstance(probe.subject, Column) and probe.is_text:
                self._words.setdefault(probe.subject, []).append(probe)
        self._short_cells = {column: _short(plan, column, own) for column, own in self._words.items()}
        outcomes = set(columns(*measure.outcomes))
        self._declared = [
            condition_key(plan, name)
            for name, c in plan.data.conditions.items()
            if c.declared
            and not c.edges
            and isinstance(c.reads(name), Column)
            and {c.reads(name), Column(name)} & outcomes
        ]

    def refuse_absent_values(
        self, scan: Scan, place: str, exposure: "tuple[Spelling, Scan] | None" = None
    ) -> None:
        """For an event log, give the spelling of its `exposure`, which may have values that it lacks."""
        counts = scan.count([probe.key for probe in self._probes]) if scan.size else []
        for probe in (probe for probe, count in zip(self._probes, counts, strict=False) if not count):
            if exposure and any(
                (p.subject, p.value) == (probe.subject, probe.value) for p in exposure[0]._probes
            ):
                is_sound = self._agrees_with(scan, exposure[1], probe.subject)
            else:
                is_sound = _is_expected(scan, probe.subject, probe.value)
            if not is_sound:
                raise self._absence(scan, probe, place)

    def _agrees_with(self, log: Scan, exposure: Scan, subject: Node) -> bool:
        """Whether the log spells nothing in a way of its own."""
        known = {fold(plain(value)) for value in exposure.commonest(subject, limits.SLICES)}
        own = log.commonest(subject, limits.SLICES)
        return all(fold(plain(value)) in known or _is_expected(log, subject, value) for value in own)

    def _absence(self, scan: Scan, probe: _Probe, place: str) -> InputError:
        column = columns(probe.subject)[0]
        seen = scan.commonest(column, _LISTED + 1)
        values = listing(seen[:_LISTED], _LISTED) + " and more" * (len(seen) > _LISTED) or "none"
        declared = ", ".join(map(yaml_word, [*seen[:_LISTED], probe.value]))
        return InputError(
            f"{place}: '{column.name}' is compared with '{shorten(probe.value)}', which does not occur in "
            f"{scan.parts[0].pieces[0].name if len(scan.source.files) < 2 else repr(scan.name)}. "
            f"Its values are: {values}.\n  Mend the spelling or, if it just never happened, declare it: "
            f"add  {yaml_word(column.name)}: [{declared}]  under 'conditions' of '{scan.name}'."
        )

    def stray_values(self, scan: Scan, counted: str) -> list[Fault]:
        """Cells that would count as something else, though they may be meant as a value that is named."""
        found = [_undeclared(key, scan).within(counted) for key in self._declared]
        for column in self._words:
            found += (
                f if column in self._filtered else f.within(counted) for f in self._lookalikes(scan, column)
            )
        return found

    def _lookalikes(self, scan: Scan, column: Column) -> Iterator[Fault]:
        key, probes = self._short_cells[column], self._words[column]
        meant: dict[str | float | None, str] = {_letters(probe.value): probe.value for probe in probes}
        # A cell matches a declared value as a number too, which a comparison with text does not.
        meant |= {number_in(p.value): p.value for p in probes if _is_expected(scan, column, p.value)}
        unmatched = f"{key} <> '' AND NOT {sql.any_of(*(probe.key for probe in probes))}"
        for (cell,) in sorted(scan.engine.rows(sql.select([], scan.summary, where=unmatched, by=[key]))):
            word = next((meant[form] for form in _forms(cell) if form in meant), None)
            if word and (fold(cell) == fold(word) or not _is_expected(scan, column, cell)):
                change = f"{{{yaml_word(column.name)}: {{{yaml_word(cell.strip())}: {yaml_word(word)}}}}}"
                yield Fault(
                    f"{key} = {sql.text(cell)}",
                    Term(column, "raw"),
                    f"'{column.name}' is nearly, but not quite, '{shorten(word)}'",
                    f"If it means that, add  replace: {change}  to the data set '{scan.name}'. If not, "
                    "declare the column's values under 'conditions'.",
                )


def _short(plan: ScanPlan, column: Column, probes: list[_Probe]) -> str:
    """A longer cell is like none of the values, and free text would make too many groups."""
    most = max(len(probe.value) for probe in probes) + 8
    return plan.key(formula(f"CASE WHEN length({{0}}) <= {most} THEN {{0}} END", Term(column, "raw")))


def _forms(cell: str) -> list[str | float]:
    forms = (_letters(cell) or None, number_in(cell), truth_in(fold(cell)))  # true equals 1
    return [form for form in forms if form is not None]


def _letters(text: str) -> str:
    """Without case, accents, width, gaps and stray marks. Empty for what has no letter, such as a number."""
    parts = unicodedata.normalize("NFKD", text.strip().casefold())
    bare = "".join(c for c in parts if unicodedata.category(c) not in ("Mn", "Cf")).strip(_STRAY_MARKS)
    return re.sub(r"(?<=[^\W\d])[\s_-]+(?=\w)", "", bare) if any(map(str.isalpha, bare)) else ""


def _undeclared(key: ConditionKey, scan: Scan) -> Fault:
    axis = Axis([(key, scan, "TRUE")])
    return Fault(
        axis.test(key, range(axis.declared, axis.empty)),
        Term(key.condition.reads(key.name), "raw"),
        f"'{key.name}' has a value other than the declared {listing(key.condition.declared)}",
        "An outcome must be one of its declared values. Declare this one too, or mend it with 'replace'.",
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


def _is_expected(scan: Scan, subject: Node, value: str) -> bool:
    """Whether the file itself gives the value: by declaring it, or as a stand-in for others."""
    read = set(columns(subject))
    stand_ins = subject.args if isinstance(subject, Call) and subject.op == "coalesce" else ()
    given = [_written(part) for part in stand_ins if isinstance(part, Constant)]
    given += [mend.new for mend in scan.mends if Column(mend.column) in read]
    for name, condition in scan.data.conditions.items():
        if not condition.edges and {condition.reads(name), Column(name)} & read:
            given += condition.declared
    return fold(plain(value)) in (fold(plain(each)) for each in given)
