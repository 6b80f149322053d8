"""What a metric counts, as SQL on a table's atoms. The same SQL serves its rows, cells and summary."""

from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

from acceptance.spec.criteria import Criterion
from acceptance.spec.data_sets import DataSet, Metric
from acceptance.spec.expressions.parsing import parse_expression
from acceptance.spec.expressions.tree import TRUE, Call, Column, Constant, Node, call, kind, number
from acceptance.spec.metrics import BUILT_IN, BuiltIn, Outcome
from acceptance.tables import sql
from acceptance.tables.atoms import Atom, Term, formula
from acceptance.tables.faults import Fault, unknown
from acceptance.tables.scan_plan import Atoms

IS_OBJECT = Column("actual")  # in a table of matched boxes
WAS_REPORTED = call(">", Column("score"), number(-inf))  # likewise
IS_BOX = call("=", Column("images"), number(0))
_LARGEST = "1e15"
_OUTCOMES = {
    "tp": "{a} AND {p}",
    "fn": "{a} AND NOT {p}",
    "fp": "NOT {a} AND {p}",
    "tn": "NOT {a} AND NOT {p}",
    # These are known even where one of the two is not.
    "fn tp": "{a}",
    "fp tn": "NOT {a}",
    "fp tp": "{p}",
    "fn tn": "NOT {p}",
    "fn fp tp": "{a} OR {p}",
    "fn fp tn tp": "TRUE",
}
_BEYOND = {"<=": ">", "<": ">=", ">=": "<", ">": "<="}


@dataclass(frozen=True)
class Measure:
    events: str
    trials: str  # for exposure, its amount; 0 for the events of a rate
    involved: str  # whether the rows are trials, or hold events or exposure. NULL where that is unknown
    failing: str  # whether they hold a failure
    events_fail: bool = True
    faults: tuple[Fault, ...] = ()
    outcomes: tuple[Node, ...] = ()  # `actual`, `predicted` or `events`
    others: tuple[Node, ...] = ()  # whatever else it reads
    several: str = "FALSE"  # whether a row holds more than one trial
    row_events: Atom | None = None  # where a row can hold more than one event
    deciding: tuple[Node, ...] = ()  # what tells a failure from the other trials
    fails_outside: str = "FALSE"  # whether a row shows a failure although it is no trial
    one_event_at_most: str = "FALSE"  # whether a truth value counts one event among a row's several trials
    is_stray_trial: str = "FALSE"  # whether a row is an unmatched detection, and a trial only by default

    @property
    def unknown(self) -> str:
        return sql.is_true(sql.any_of(*(fault.test for fault in self.faults if fault.given == "TRUE")))

    @property
    def failures(self) -> str:
        return sql.when(self.failing, self.events if self.events_fail else f"{self.trials} - {self.events}")


def of_failures(failing: str, trial: str, *, events_fail: bool) -> Measure:
    """For rows that are one trial each."""
    event = sql.all_of(trial, failing if events_fail else f"NOT ({failing})")
    return Measure(sql.when(event, "n"), sql.when(trial, "n"), trial, sql.all_of(trial, failing), events_fail)


class _Amount(NamedTuple):
    term: Term
    state: str  # NULL if unknown, −1 if impossible, and otherwise 0, 1, or 2 for more
    total: str
    faults: tuple[Fault, ...]


def _state(
    atoms: Atoms, term: Term, valid: str, size: str, problem: str, remedy: str
) -> tuple[str, tuple[Fault, ...]]:
    """An amount's state as a key, and the faults of an amount that is unknown or not `valid`.

    The state is the amount's rough `size`, −1 where it is not valid, and NULL where it is unknown.
    """
    states = f"CASE WHEN {valid} THEN {size} WHEN {{0}} IS NOT NULL THEN -1 END"
    state = atoms.key(formula(f"CAST({states} AS TINYINT)", term))
    return state, (unknown(f"{state} IS NULL", term), Fault(f"{state} = -1", term, problem, remedy))


def _count(atoms: Atoms, node: Node, name: str) -> _Amount:
    if kind(node) == "truth":
        term = Term(node, "truth")
        key = atoms.key(term)
        state, fault = f"CAST({key} AS INTEGER)", unknown(f"{key} IS NULL", term)
        return _Amount(Term(node, "count"), state, sql.when(key, "n"), (fault,))
    term = Term(node, "count")
    valid = f"{{0}} BETWEEN 0 AND {_LARGEST} AND {{0}} = floor({{0}})"
    state, faults = _state(
        atoms,
        term,
        valid,
        "least({0}, 2)",
        f"'{name}' is negative, not a whole number or too large",
        "A count is a whole number, 0 or more. Mend the cells, or the expression.",
    )
    total = atoms.amount(formula(sql.when(valid, "{0}"), term))
    return _Amount(term, state, total, faults)


def outcome(expression: str | Node) -> Node:
    """In an outcome, `is null` refuses a placeholder such as NA, which would pass for a detection."""

    def rewritten(node: Node) -> Node:
        if not isinstance(node, Call):
            return node
        return call("is absent" if node.op == "is null" else node.op, *map(rewritten, node.args))

    return rewritten(parse_expression(expression) if isinstance(expression, str) else expression)


def actual_and_predicted(data: DataSet) -> tuple[Node, Node]:
    assert data.predicted is not None
    if data.actual:
        return outcome(data.actual), outcome(data.predicted)
    return IS_OBJECT, call("and", WAS_REPORTED, outcome(data.predicted))


def built_in(atoms: Atoms, metric: BuiltIn) -> Measure:
    return _of_counts(atoms, metric) if atoms.data.counts else _of_predictions(atoms, metric)


def classes(atoms: Atoms) -> tuple[str, str]:
    """The positives and the negatives. Without true negatives, the negatives are the false alarms."""
    negatives = BUILT_IN["fpr"] if atoms.data.has_true_negatives else BuiltIn("fp", ("fp",), ("fp",), True)
    return built_in(atoms, BUILT_IN["recall"]).trials, built_in(atoms, negatives).trials


def _of_predictions(atoms: Atoms, metric: BuiltIn) -> Measure:
    terms = [Term(node, "truth") for node in actual_and_predicted(atoms.data)]
    a, p = map(atoms.key, terms)

    def among(outcomes: tuple[Outcome, ...]) -> str:
        joined = " OR ".join(f"({_OUTCOMES[each]})" for each in outcomes) or "FALSE"
        return "(" + _OUTCOMES.get(" ".join(sorted(outcomes)), joined).format(a=a, p=p) + ")"

    event, trial = among(metric.events or ("tp", "tn")), among(metric.trials or metric.events)
    is_unknown = f"({trial} IS NULL OR ({trial} AND {event} IS NULL))"
    faults = (unknown(f"{is_unknown} AND {key} IS NULL", t) for key, t in zip((a, p), terms, strict=True))
    measure = of_failures(
        event if metric.low_is_good else f"NOT {event}", trial, events_fail=metric.low_is_good
    )
    trials = measure.trials if metric.trials else "0"
    outcomes = tuple(term.node for term in terms)
    is_of_one_class = {*metric.trials} in ({"tp", "fn"}, {"fp", "tn"}) or metric.events == ("fn",)
    deciding = outcomes[1:] if is_of_one_class or atoms.data.boxes else outcomes
    return replace(measure, trials=trials, faults=tuple(faults), outcomes=outcomes, deciding=deciding)


def _of_counts(atoms: Atoms, metric: BuiltIn) -> Measure:
    used = {
        name: parse_expression(getattr(atoms.data.counts, name)) for name in metric.trials or metric.events
    }
    amounts = {name: _count(atoms, node, name) for name, node in used.items()}
    bad = [name for name in amounts if (name in metric.events) == metric.low_is_good]
    return Measure(
        events="(" + " + ".join(amounts[name].total for name in metric.events) + ")",
        trials="(" + " + ".join([*(amounts[name].total for name in metric.trials), "0"]) + ")",
        involved=sql.any_of(*(f"{amount.state} <> 0" for amount in amounts.values())),
        failing=sql.any_of(*(f"{amounts[name].state} > 0" for name in bad)),
        events_fail=metric.low_is_good,
        faults=tuple(fault for amount in amounts.values() for fault in amount.faults),
        others=tuple(used.values()),
        deciding=tuple(used.values()),
        several="TRUE",
        row_events=amounts[metric.events[0]].term,
    )


def custom(atoms: Atoms, metric: Metric, criterion: Criterion) -> Measure:
    node = outcome(metric.events)
    every_row = IS_BOX if atoms.data.boxes else TRUE
    if criterion.is_rate and not metric.trials:
        measure = _rate_events(atoms, node)
    else:
        trials = parse_expression(metric.trials) if metric.trials else every_row
        measure = _among_trials(atoms, node, trials, criterion.is_upper)
    if atoms.data.boxes and not (criterion.is_rate or metric.trials):
        is_object = atoms.key(Term(IS_OBJECT, "truth"))
        return replace(measure, is_stray_trial=sql.all_of(measure.involved, f"NOT {is_object}"))
    if not criterion.is_rate:
        return measure
    involved = sql.all_of(measure.involved, f"{_count(atoms, node, 'events').state} <> 0")
    failing = measure.failing if criterion.is_upper else "FALSE"
    return replace(measure, trials="0", involved=involved, failing=failing, events_fail=True)


def _rate_events(atoms: Atoms, node: Node) -> Measure:
    events = _count(atoms, node, "events")
    return Measure(
        events=events.total,
        trials="0",
        involved="TRUE",
        failing=f"{events.state} > 0",
        faults=events.faults,
        outcomes=(node,),
        row_events=None if kind(node) == "truth" else events.term,
        deciding=(node,),
    )


def _among_trials(atoms: Atoms, node: Node, among: Node, events_fail: bool) -> Measure:
    events, trials = _count(atoms, node, "events"), _count(atoms, among, "trials")
    is_truth, is_trial = kind(node) == "truth", f"{trials.state} > 0"
    excess = f"({events.state} - {trials.state})"
    faults = [*trials.faults, *(fault.within(is_trial) for fault in events.faults)]
    if not is_truth:
        excess = atoms.key(formula("CAST(sign({0} - {1}) AS TINYINT)", events.term, trials.term))
        faults += _excess_faults(events, trials, excess)
    return Measure(
        events=sql.when(is_trial, events.total),
        trials=trials.total,
        involved=f"{trials.state} <> 0",
        failing=f"({is_trial} AND {f'{events.state} > 0' if events_fail else f'{excess} < 0'})",
        events_fail=events_fail,
        faults=tuple(faults),
        outcomes=(node,),
        others=(among,),
        several=f"{trials.state} = 2",
        row_events=None if is_truth else events.term,
        deciding=(node,),
        fails_outside=f"{trials.state} = 0 AND {events.state} > 0"
        if events_fail and among != IS_BOX
        else "FALSE",
        one_event_at_most=f"{trials.state} = 2 AND {events.state} = 1" if is_truth else "FALSE",
    )


def _excess_faults(events: _Amount, trials: _Amount, excess: str) -> list[Fault]:
    """A 1 on a row that is no trial is a truth value, unless other rows show that the table holds counts."""
    remedy = "Check 'events' and 'trials'. For a count over distance or time, write the limit as a rate."
    fault = Fault("", events.term, "there are more events than trials", remedy, beside=(trials.term.node,))
    return [
        replace(fault, test=f"{events.state} = 2 AND {excess} > 0"),
        replace(
            fault,
            test=f"{events.state} = 1 AND {trials.state} = 0",
            given=f"{events.state} = 2 OR {trials.state} = 2",
        ),
    ]


def beyond_limit(atoms: Atoms, criterion: Criterion) -> Measure:
    """A quantile is judged by the share of values beyond its limit."""
    assert criterion.value is not None
    value = parse_expression(criterion.value)
    beyond = call(_BEYOND[criterion.operator], value, Constant(criterion.limit, "number"))
    measure = _among_trials(atoms, beyond, IS_BOX if atoms.data.boxes else TRUE, True)
    return replace(measure, outcomes=(), others=(value,))


def _stated_exposure(data: DataSet, unit: str) -> Node:
    return parse_expression(data.exposure[unit]) if unit in data.exposure else Column("images")


def exposure_term(atoms: Atoms, unit: str) -> Term:
    """Every box carries its image's columns, but an exposure that reads only those counts once an image."""
    node, matched = _stated_exposure(atoms.data, unit), atoms.source.matched
    if matched and {c.key for c in atoms.columns_read(node)} & set(matched.columns) <= matched.image_columns:
        node = call("if", IS_BOX, number(0), node)
    return Term(node, "number")


def exposure(atoms: Atoms, unit: str) -> Measure:
    term = exposure_term(atoms, unit)
    valid = f"{{0}} BETWEEN 0 AND {_LARGEST}"
    state, faults = _state(
        atoms,
        term,
        valid,
        "sign({0})",
        f"the exposure in {unit} is negative, infinite or too large",
        "Mend the cells, or the expression under 'exposure'.",
    )
    total = atoms.amount(formula(sql.fixed(sql.when(valid, "{0}")), term))
    return Measure(
        "0", total, f"{state} <> 0", "FALSE", faults=faults, others=(_stated_exposure(atoms.data, unit),)
    )
