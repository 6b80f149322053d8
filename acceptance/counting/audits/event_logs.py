"""An event log and its exposure must leave out the same things, or events vanish and their exposure stays."""

from acceptance.counting.selection import PlannedSelection
from acceptance.spec.data_sets import DataSet
from acceptance.spec.expressions.tree import Column, Node, columns, substitute
from acceptance.tables import sql
from acceptance.tables.atoms import Term
from acceptance.tables.faults import Fault
from acceptance.tables.scan_plan import ScanPlan


def one_sided_filters(
    log: PlannedSelection, data: DataSet, exposure: PlannedSelection, plan: ScanPlan
) -> list[Fault]:
    """Faults in the exposure: rows that the log's own `where` would leave out by their conditions.

    `data` is the log's data set, and `plan` is the exposure's.
    """
    if log.own_filter is None:
        return []
    shared: dict[Column, Node] = {}
    for name, condition in data.conditions.items():
        read, theirs = condition.reads(name), plan.data.condition(name)
        if theirs and isinstance(read, Column):
            shared |= dict.fromkeys((read, Column(name)), theirs.reads(name))
    parts = [part.node for part in log.own_filter.parts]
    terms = [Term(substitute(p, shared), "truth") for p in parts if columns(p) and {*columns(p)} <= {*shared}]
    return [
        Fault(
            sql.all_of(exposure.measure.involved, f"NOT {plan.key(term)}"),
            term,
            f"there is exposure whose events the 'where' of '{log.data_set}' leaves out",
            "Move that test to the requirement's 'where', which applies to both.",
        )
        for term in terms
    ]
