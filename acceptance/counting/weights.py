"""Each row's weight, from a data set's `weight` and `sample`.

Weights are taken as shares of the largest that the design can give. That changes no ratio, and the unseen
unit of a bound is then the same as without weights.
"""

from typing import NamedTuple

from acceptance.spec.expressions.parsing import parse_expression
from acceptance.tables import sql
from acceptance.tables.atoms import Term, formula
from acceptance.tables.faults import Fault, unknown
from acceptance.tables.scan_plan import Atoms
from acceptance.words import plain_number

DRAWN_WEIGHT = "drawn_weight"  # the column that a draw adds to the rows that it takes
_ROUNDING = 1 + 1e-9  # a weight that was computed may exceed the largest by this factor


class Weight(NamedTuple):
    share: str  # on a scan's `rows`: from 0 to 1
    is_zero: str = "FALSE"  # on any of its tables, like the faults
    faults: tuple[Fault, ...] = ()


def flag_term(atoms: Atoms) -> Term:
    assert atoms.data.sample is not None
    return Term(parse_expression(atoms.data.sample.flagged), "truth")


def weight_of(atoms: Atoms) -> Weight | None:
    """None where every row counts the same."""
    data = atoms.data
    if data.sample:
        atoms.key(flag_term(atoms))
    if not (data.weight and data.largest_weight):
        return Weight(DRAWN_WEIGHT) if data.sample else None
    term = Term(parse_expression(data.weight), "number", near=data.largest_weight)
    largest, tolerated = sql.number(data.largest_weight), sql.number(data.largest_weight * _ROUNDING)
    state = atoms.key(
        formula(f"CAST(CASE WHEN {{0}} > {tolerated} THEN 2 ELSE sign({{0}}) END AS INT)", term)
    )
    share = atoms.detail(formula(f"greatest(least({{0}} / {largest}, 1e0), 0e0)", term))
    faults = (
        unknown(f"{state} IS NULL", term, "Give every row its weight."),
        Fault(f"{state} = -1", term, "the weight is negative", "Mend the cells, or the expression."),
        Fault(
            f"{state} = 2",
            term,
            f"the weight is above 'largest_weight: {plain_number(data.largest_weight)}'",
            "State the most that the sampling design can give any row, tested or not, or mend the weights.",
        ),
    )
    return Weight(f"({share} * {DRAWN_WEIGHT})" if data.sample else share, f"{state} = 0", faults)
